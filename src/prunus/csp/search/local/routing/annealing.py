"""The kernel for routes: simulated annealing over steps of ruin and recreate.

Serving the stops that are required comes first, and the cost second. Where the model has rules or
costs that the kernel does not know, it hands each solution that it would accept to a judge.
"""

from __future__ import annotations

from prunus.csp.search.local.routing.moves import descend
from prunus.csp.search.local.routing.plan import (
    Plan,
    begin,
    clear,
    is_complete,
    is_sound,
    random_leeway,
    relink,
    touch,
    undo,
    write_order,
)
from prunus.csp.search.local.routing.problem import BROKEN
from prunus.csp.search.local.routing.ruin import await_all, recreate, ruin
from prunus.native.structs import inline, routine

ADOPT, SEARCH, RESUME = range(3)
"""Start from `order` and complete it; go on; or go on with the `verdict` on `order`."""

DONE, ASKING = range(2)


def anneal(plan: Plan, command: int, deadline: int) -> int:
    if command == ADOPT:
        _adopt(plan)
        if plan.is_judged and is_complete(plan):
            write_order(plan, plan.order)
            return ASKING
        _note(plan, deadline)
    elif command == RESUME:
        if _is_acceptable(plan, plan.verdict):
            plan.surcharge = plan.verdict
            _note(plan, deadline)
        else:
            undo(plan)
    while plan.ticks < deadline:
        plan.steps += 1
        begin(plan)
        ruin(plan)
        recreate(plan)
        plan.leeway = random_leeway(plan)
        if not (_is_acceptable(plan, 0) and is_sound(plan)):
            undo(plan)
        elif plan.is_judged and is_complete(plan):
            write_order(plan, plan.order)
            return ASKING
        else:
            _note(plan, deadline)
    return DONE


@inline
def _is_acceptable(plan: Plan, surcharge: int) -> bool:
    if plan.urgency != plan.kept_urgency:
        return plan.urgency > plan.kept_urgency
    return plan.cost - plan.kept_cost + surcharge - plan.surcharge < plan.leeway


@routine
def _note(plan: Plan, deadline: int) -> None:
    """Keep the plan if it is the best so far, at the foot of its slope."""
    if is_complete(plan) and plan.surcharge < BROKEN and plan.cost + plan.surcharge < plan.best:
        if not plan.is_judged:
            descend(plan, deadline)
        plan.best = plan.cost + plan.surcharge
        write_order(plan, plan.best_order)


@inline
def _adopt(plan: Plan) -> None:
    """A route that breaks a rule is left empty."""
    for number in range(plan.vehicles):
        clear(plan, number)
    at = 0
    for number in range(plan.vehicles):
        begin(plan)
        touch(plan, number)
        relink(plan, number, plan.order + (at + 1))
        at += plan.routes[number].length + 2
        if not is_sound(plan):
            undo(plan)
    if plan.missing:
        begin(plan)
        await_all(plan)
        recreate(plan)
        if not is_sound(plan):
            undo(plan)
    plan.kept_urgency, plan.surcharge = -1, 0  # Any verdict will do.
