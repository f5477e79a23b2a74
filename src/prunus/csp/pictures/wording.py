"""Results in words."""

from __future__ import annotations

import math
from collections.abc import Sequence

from prunus.csp.model.result import Result

_MOST_DIGITS = 60
MOST_ROWS = 40


def number(n: int) -> str:
    if n < 10**_MOST_DIGITS:
        return f"{n:,}"
    exponent = math.floor(math.log10(n))
    leading, _, carried = f"{10 ** (math.log10(n) - exponent):.3e}".partition("e")
    return f"about {leading}e{exponent + int(carried)}"


def counted(n: int, noun: str) -> str:
    return f"{number(n)} {noun}{'' if n == 1 else 's'}"


def capped(lines: Sequence[str], total: int) -> list[str]:
    more = [f"... and {total - MOST_ROWS:,} more"] * (total > MOST_ROWS)
    return [*lines[:MOST_ROWS], *more]


def cause(stop: BaseException) -> str:
    return "it was interrupted" if isinstance(stop, KeyboardInterrupt) else "the time ran out"


def facts(result: Result) -> list[tuple[str, str]]:
    meaning = {
        "optimal": ": no solution is better",
        "satisfied": "" if result.objective is None else ", but not proven the best",
        "unsatisfiable": ": there is no solution",
        "unknown": ": the search stopped with no solution, and no proof that there is none",
    }
    violated = capped(result.violated, len(result.violated))
    return [
        ("status", result.status + meaning[result.status]),
        ("objective", _objective(result)),
        *(("" if place else "violated", name) for place, name in enumerate(violated)),
        (
            "search",
            f"{_effort(result)} in {result.seconds:.2f} s" + ", interrupted" * result.interrupted,
        ),
    ]


def _objective(result: Result) -> str:
    if result.objective is None:
        return ""
    if result.bound is None or result.bound == result.objective:
        return _value(result.objective)
    return f"{_value(result.objective)} (none is better than {_value(result.bound)})"


def _value(objective: object) -> str:
    return ", ".join(map(str, objective)) if isinstance(objective, tuple) else str(objective)


def _effort(result: Result) -> str:
    return f"{counted(result.nodes, 'node')}, {counted(result.conflicts, 'conflict')}"


def so_far(result: Result) -> str:
    best = "no solution yet" if result.objective is None else f"objective {_objective(result)}"
    return f"{result.seconds:.1f} s  {_effort(result)}  {best}"


def explanation(conflict: list[str] | None, stop: BaseException | None) -> str:
    if stop is not None:
        if conflict is None:
            return f"It is unknown whether there is a conflict, because {cause(stop)}."
        opening = f"These constraints conflict. Fewer might too, but {cause(stop)}:"
    elif not conflict:
        return "There is no conflict: the problem has a solution."
    elif len(conflict) == 1:
        opening = "This constraint can never hold:"
    else:
        opening = f"These {len(conflict):,} constraints conflict. Without any one, the rest do not:"
    return "\n".join([opening, *(f"  {name}" for name in conflict)])
