"""Noticing rules that are legal Python, but hardly say what their author meant."""

from __future__ import annotations

import dis
import functools
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from types import CodeType

from prunus.csp.constraints.counting import Cardinality, Count
from prunus.csp.domain import Labels
from prunus.csp.expressions import Expression
from prunus.csp.logic import Comparison
from prunus.csp.survey import below, survey

_PACKAGE = str(Path(__file__).parents[1])
_USER = 3
"""Frames from `warn_of_slips` up to the caller of the model's method, as `stacklevel` counts."""


def warn_of_slips(rule: Expression, labels: Labels) -> None:
    if rule.owner is not None and not labels.strays:
        return
    caller = sys._getframe(_USER - 1)
    if caller.f_code.co_filename.startswith(_PACKAGE):
        return
    if rule.owner is None and _call_uses_hashes(caller.f_code, caller.f_lasti):
        warnings.warn(
            f"this mentions no variable: Python has already worked it out as {rule!r}. "
            "`x in {1, 2}`, `set(xs)` and `costs.get(x)` see a variable, not its value. "
            "Write `x.isin({1, 2})`, `all_different(xs)` or `element(costs, x)`",
            stacklevel=_USER,
        )
    for text in _misspelt(rule, labels):
        warnings.warn(f"no variable can be {text!r}; is it misspelt?", stacklevel=_USER)


@functools.lru_cache(maxsize=256)
def _call_uses_hashes(code: CodeType, offset: int) -> bool:
    """A constant rule is usual where a list is empty. A set or a dict leaves no trace in a variable
    that it is asked about, so only the caller's code can tell the two apart."""
    steps = list(dis.get_instructions(code))
    call = [step.positions for step in steps if step.offset <= offset][-1] or dis.Positions()
    lines = range(call.lineno or 0, (call.end_lineno or 0) + 1)
    return any(_uses_hashes(s) for s in steps if s.positions and s.positions.lineno in lines)


def _uses_hashes(step: dis.Instruction) -> bool:
    if isinstance(step.argval, CodeType):
        return any(map(_uses_hashes, dis.get_instructions(step.argval)))
    is_name = step.opcode in dis.hasname and step.argval in ("set", "get")
    return is_name or step.opname in ("CONTAINS_OP", "BUILD_SET")


def _misspelt(rule: Expression, labels: Labels) -> Iterator[str]:
    """Text that is looked for, but that no domain holds and no part of the rule yields."""
    sought, yielded = set[int](), set[int]()
    for node in survey(rule).nodes:
        if isinstance(node, Cardinality):
            sought.update(node.codes)
        seeks = isinstance(node, Count) or (
            isinstance(node, Comparison) and node.relation in ("==", "!=")
        )
        (sought if seeks else yielded).update(x.low for x in below(node) if x.owner is None)
    for code in sorted((sought - yielded) & labels.strays):
        yield labels.value(code)
