"""Noticing rules that are legal Python, but hardly say what their author meant."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

from prunus.csp.constraints.counting import Cardinality, Count
from prunus.csp.expressions import Expression
from prunus.csp.logic import Comparison
from prunus.csp.survey import below, survey
from prunus.csp.variables import Variables

_PACKAGE = str(Path(__file__).parents[1])
_USER = 3
"""Frames from `warn_of_slips` up to the caller of the model's method, as `stacklevel` counts."""


def warn_of_slips(rule: Expression, variables: Variables, were_hashed: bool) -> None:
    """`were_hashed` if a variable went into a set or a dict while the rule was written."""
    variables.were_hashed = False
    is_settled = were_hashed and rule.owner is None
    if not (is_settled or variables.labels.strays):
        return
    if sys._getframe(_USER - 1).f_code.co_filename.startswith(_PACKAGE):
        return
    if is_settled:
        warnings.warn(
            f"this mentions no variable: Python has already worked it out as {rule!r}. "
            "`x in {1, 2}`, `set(xs)` and `costs.get(x)` see a variable, not its value. "
            "Write `x.isin({1, 2})`, `all_different(xs)` or `element(costs, x)`",
            stacklevel=_USER,
        )
    else:
        for text in _misspelt(rule, variables):
            warnings.warn(f"no variable can be {text!r}; is it misspelt?", stacklevel=_USER)


def _misspelt(rule: Expression, variables: Variables) -> Iterator[str]:
    """Text that is looked for, but that no domain holds and no part of the rule yields."""
    sought, yielded = set[int](), set[int]()
    for node in survey(rule).nodes:
        if isinstance(node, Cardinality):
            sought.update(node.codes)
        seeks = isinstance(node, Count) or (
            isinstance(node, Comparison) and node.relation in ("==", "!=")
        )
        (sought if seeks else yielded).update(x.low for x in below(node) if x.owner is None)
    for code in sorted((sought - yielded) & variables.labels.strays):
        yield variables.labels.value(code)
