"""What the constraint commands say."""

from __future__ import annotations

from collections.abc import Sequence

from prunus.csp import Graph, ModelError, Result
from prunus.csp.wording import MOST_ROWS, capped, cause, counted, facts

_MOST_NAMES = 9


def _table(rows: Sequence[tuple[str, str]]) -> list[str]:
    return [f"{label:<12}{text}" for label, text in rows if text]


def _why(arguments: str) -> str:
    return f"To see which constraints conflict: prunus csp explain {arguments}"


def in_full(result: Result, arguments: str) -> str:
    advice = ["", _why(arguments)] if result.status == "unsatisfiable" else []
    return "\n".join(_table(facts(result)) + advice)


def streamed(found: int, at_limit: bool, stop: BaseException | None, arguments: str) -> str:
    if stop is not None:
        return f"{counted(found, 'solution')} before {cause(stop)}; there may be more."
    if at_limit:
        return f"{counted(found, 'solution')}, which is the limit; there may be more."
    if not found:
        return f"There is no solution.\n{_why(arguments)}"
    return f"{counted(found, 'solution')}, and there are no more."


def total(count: int, stop: BaseException | None) -> str:
    solutions = counted(count, "solution")
    return solutions if stop is None else f"at least {solutions}, counted before {cause(stop)}"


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
    shown = graph.constraints[:MOST_ROWS]
    sections = {
        "Components:": capped([_names(names) for names in components[:MOST_ROWS]], len(components)),
        "Constraints:": capped(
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
