"""Results in words."""

from __future__ import annotations

import math
from collections.abc import Sequence

from prunus.csp import Graph, ModelError, Result

_MOST_DIGITS = 60
_MOST_ROWS = 40
_MOST_NAMES = 9


def number(n: int) -> str:
    if n < 10**_MOST_DIGITS:
        return f"{n:,}"
    exponent = math.floor(math.log10(n))
    leading, _, carried = f"{10 ** (math.log10(n) - exponent):.3e}".partition("e")
    return f"about {leading}e{exponent + int(carried)}"


def counted(n: int, noun: str) -> str:
    return f"{number(n)} {noun}{'' if n == 1 else 's'}"


def _table(rows: Sequence[tuple[str, str]]) -> list[str]:
    return [f"{label:<12}{text}" for label, text in rows if text]


def _capped(lines: Sequence[str], total: int) -> list[str]:
    more = [f"... and {total - _MOST_ROWS:,} more"] * (total > _MOST_ROWS)
    return [*lines[:_MOST_ROWS], *more]


def _why(arguments: str) -> str:
    return f"To see which constraints conflict: prunus csp explain {arguments}"


def _cause(stop: BaseException) -> str:
    return "it was interrupted" if isinstance(stop, KeyboardInterrupt) else "the time ran out"


def in_full(result: Result, arguments: str) -> str:
    meaning = {
        "optimal": ": no solution is better",
        "satisfied": "" if result.objective is None else ", but not proven the best",
        "unsatisfiable": ": there is no solution",
        "unknown": ": the search stopped with no solution, and no proof that there is none",
    }
    violated = _capped(result.violated, len(result.violated))
    rows = [
        ("status", result.status + meaning[result.status]),
        ("objective", _objective(result)),
        *(("" if place else "violated", name) for place, name in enumerate(violated)),
        (
            "search",
            f"{_effort(result)} in {result.seconds:.2f} s" + ", interrupted" * result.interrupted,
        ),
    ]
    advice = ["", _why(arguments)] if result.status == "unsatisfiable" else []
    return "\n".join(_table(rows) + advice)


def _objective(result: Result) -> str:
    if result.objective is None:
        return ""
    if result.bound is None or result.bound == result.objective:
        return str(result.objective)
    return f"{result.objective} (none is better than {result.bound})"


def _effort(result: Result) -> str:
    return f"{counted(result.nodes, 'node')}, {counted(result.conflicts, 'conflict')}"


def so_far(result: Result) -> str:
    best = "no solution yet" if result.objective is None else f"objective {_objective(result)}"
    return f"{result.seconds:.1f} s  {_effort(result)}  {best}"


def streamed(found: int, at_limit: bool, stop: BaseException | None, arguments: str) -> str:
    if stop is not None:
        return f"{counted(found, 'solution')} before {_cause(stop)}; there may be more."
    if at_limit:
        return f"{counted(found, 'solution')}, which is the limit; there may be more."
    if not found:
        return f"There is no solution.\n{_why(arguments)}"
    return f"{counted(found, 'solution')}, and there are no more."


def total(count: int, stop: BaseException | None) -> str:
    solutions = counted(count, "solution")
    return solutions if stop is None else f"at least {solutions}, counted before {_cause(stop)}"


def explanation(conflict: list[str] | None, stop: BaseException | None) -> str:
    if stop is not None:
        if conflict is None:
            return f"It is unknown whether there is a conflict, because {_cause(stop)}."
        opening = f"These constraints conflict. Fewer might too, but {_cause(stop)}:"
    elif not conflict:
        return "There is no conflict: the problem has a solution."
    elif len(conflict) == 1:
        opening = "This constraint can never hold:"
    else:
        opening = f"These {len(conflict):,} constraints conflict. Without any one, the rest do not:"
    return "\n".join([opening, *(f"  {name}" for name in conflict)])


def summary(graph: Graph) -> str:
    soft = sum(constraint.soft for constraint in graph.constraints)
    components = graph.components()
    try:
        edges = f"{len(graph.edges()):,}"
    except ModelError:
        edges = "too many to list"
    totals = [
        ("variables", f"{len(graph.variables):,}"),
        ("constraints", f"{len(graph.constraints):,}" + f", of which {soft:,} soft" * bool(soft)),
        ("edges", edges),
        ("components", f"{len(components):,}"),
    ]
    shown = graph.constraints[:_MOST_ROWS]
    sections = {
        "Components:": _capped(
            [_names(names) for names in components[:_MOST_ROWS]], len(components)
        ),
        "Constraints:": _capped(
            [f"{each.name}{' (soft)' * each.soft}: {_names(each.variables)}" for each in shown],
            len(graph.constraints),
        ),
    }
    lines = _table(totals)
    for title, rows in sections.items():
        lines += ["", title, *(f"  {row}" for row in rows)] if rows else []
    return "\n".join(lines)


def _names(names: Sequence[str]) -> str:
    if len(names) <= _MOST_NAMES:
        return ", ".join(names) or "no variables"
    return f"{', '.join(names[:4])}, ..., {names[-1]} ({len(names):,} variables)"
