"""What is said to whoever filled in the sheet."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice, product

from prunus.csp import Result
from prunus.csp.problems.timetables.bounds import Bound, Requirement
from prunus.csp.problems.timetables.outcome import Outcome, Unmet
from prunus.csp.problems.timetables.plan import Calendar, Origin, Plan

_MOST_NAMES, _MOST_NOTES = 6, 3


def failure(result: Result, plan: Plan) -> str:
    noun = "timetable" if plan.is_school else "roster"
    if result.status == "unsatisfiable":
        return f"No {noun} keeps every rule."
    return (
        f"No {noun} was found in {result.seconds:.0f} s, but there may be one. "
        "Allow more time with --seconds, or turn some rules into wishes."
    )


def verdict(result: Result, outcome: Outcome) -> str:
    plan, is_best = outcome.plan, result.status == "optimal"
    noun = "timetable" if plan.is_school else "roster"
    cost = sum(wish.cost for wish in outcome.unmet)
    said = f"This {noun} keeps every {'other ' * bool(outcome.broken or outcome.past)}rule"
    has_wishes = any(rule.weight and rule.kind != "previous" for rule in plan.rules)
    said += f". The unmet wishes cost {cost}" if cost else " and meets every wish" * has_wishes
    if plan.is_repair:
        return f"{said}. {_of_repair(result, outcome)}"
    if plan.prices:
        said += f". Pay comes to {plan.money(outcome.pay())}"
    if result.objective is None or not (cost or plan.prices):
        return f"{said}."
    if is_best:
        return f"{said}, and no {noun} does better."
    bound = result.bound
    if isinstance(bound, tuple):  # Pay has its turn once the wishes are settled.
        bound = bound[0] if bound[0] < cost else plan.money(Fraction(bound[1]))
    elif bound and plan.prices:
        bound = plan.money(Fraction(bound))
    least = f", though none below {bound}" if bound else ""
    return f"{said}. More --seconds may find one that costs less{least}."


def _of_repair(result: Result, outcome: Outcome) -> str:
    plan, count = outcome.plan, len(outcome.changes)
    said = f"Pay comes to {plan.money(outcome.pay())}. " if plan.prices else ""
    said += f"It makes {count or 'no'} change{'s' * (count != 1)}"
    is_best = result.status == "optimal"
    if plan.change_weight:
        end = ", and no roster does better." if is_best else ". More --seconds may do better."
        return f"{said} at a cost of {plan.change_weight} each{end}"
    if not is_best:
        least = f", though none with fewer than {result.bound} changes" if result.bound else ""
        return f"{said}. More --seconds may find a better repair{least}."
    said += ", and no repair makes fewer." if count else "."
    if outcome.unmet:
        said += "\nNo change was made for the unmet wishes. To allow some, add --set change=1."
    return said


def conflict(names: list[str], complete: bool, plan: Plan) -> str:
    if len(names) == 1:
        return f"This row cannot hold:\n  {names[0]}\nChange it, or turn it into a wish."
    advice = (
        "This conflict needs every one of them. Change one, or turn a rule into a wish."
        if complete
        else "The search was stopped, so some of them may play no part."
    )
    lines = ["These rows cannot all hold:", *(f"  {name}" for name in names), advice]
    return "\n".join([*lines, *islice(_on_leave(names, plan), 1)])


def _on_leave(names: list[str], plan: Plan) -> Iterator[str]:
    """The usual cure, if a minimum has met someone's leave."""
    blamed = [rule for rule in plan.rules if any(n.startswith(str(rule.origin)) for n in names)]
    unpaid = {leave.origin for leave in plan.leave.values() if leave.minutes is None}
    minimums = [r for r in blamed if r.kind == "limit" and r.amount.low and not r.amount.pro_rata]
    for limit, leave in product(minimums, [rule for rule in blamed if rule.origin in unpaid]):
        cure = (
            f'To ask less of those on leave, add "pro rata" to the Amount in {limit.origin.place}.'
        )
        if limit.amount.unit == "hours":
            cure += (
                f"\nTo count leave as hours, give {leave.origin.place} an Amount such as "
                '"7.5 hours per day".'
            )
        yield cure


def narrowed(must: Requirement, blamed: list[Bound], calendar: Calendar) -> str:
    """The row, with the people, days and shifts at fault where those are not all of its own."""
    days, all_days = ({day for b in bounds for day in b.days} for bounds in (blamed, must.bounds))
    parts = [
        _some([b.who for b in blamed], [b.who for b in must.bounds], must.origin),
        calendar.names(days) if days < all_days else "",
        _some([b.what for b in blamed], [b.what for b in must.bounds], must.origin),
    ]
    are_many = len({bound.who for bound in blamed}) > 1
    notes = [*dict.fromkeys(f"{b.who}: " * are_many + b.note for b in blamed if b.note)]
    details = "; ".join(filter(None, [*parts, *notes[:_MOST_NOTES]]))
    return f"{must.origin} [{details}]" if details else str(must.origin)


def _some(blamed: list[str], among: list[str], row: Origin) -> str:
    """Nothing if they are too many to read, or if the row says as much."""
    names = list(dict.fromkeys(filter(None, blamed)))
    is_narrower = set(blamed) < set(among) or (len(names) == 1 and names[0] not in row.text)
    return ", ".join(names) if is_narrower and len(names) <= _MOST_NAMES else ""


def account(outcome: Outcome) -> str:
    """What is not as it was asked for, or as it was before."""
    name = outcome.plan.calendar.name
    changes = [f"  {name(c.day)}, {c.who}: {' -> '.join(c.words)}" for c in outcome.changes]
    sections = {
        "Wishes that are not met:": _listed(outcome.unmet),
        "Rules that the days already worked did not keep:": _listed(outcome.past),
        "Rules that cannot be kept after the days already worked:": _listed(outcome.broken),
        "Changes:": changes,
    }
    return "\n\n".join("\n".join([title, *lines]) for title, lines in sections.items() if lines)


def _listed(rows: list[Unmet]) -> list[str]:
    lines = []
    for row in rows:
        lines.append(f"  {row.origin}" + (f" (costs {row.cost})" if row.cost else ""))
        lines += [f"      {detail}" for detail in row.details]
    return lines


def remarks(plan: Plan, requirements: list[Requirement]) -> str:
    """On rows that do less than their author may think."""
    return "\n".join(_remarks(plan, requirements))


def _remarks(plan: Plan, requirements: list[Requirement]) -> Iterator[str]:
    for rule, requirement in zip(plan.rules, requirements, strict=True):
        amount = rule.amount
        if not requirement.bounds and rule.kind != "rest" and not plan.fixed:
            yield f"Note: nothing in this plan comes under {rule.origin}"
        elif amount.low and rule.kind in ("limit", "lesson", "together", "weekly rest"):
            stretches = plan.calendar.stretches(amount)
            cut = [day for each in stretches if each.whole for day in each.days if day in rule.days]
            if cut and rule.kind == "weekly rest":
                yield (
                    f"Note: for {plan.calendar.names(cut)}, the rest in {rule.origin.place} may "
                    "fall on days outside the plan."
                )
            elif cut and not amount.is_average:
                yield (
                    f"Note: the least amount in {rule.origin.place} is asked pro rata of "
                    f"{plan.calendar.names(cut)}, as the rest of that time is outside the plan."
                )
    has_contracts = any(person.contract != 1 for person in plan.people.values())
    if has_contracts and not any(rule.amount.pro_rata for rule in plan.rules):
        yield 'Note: a contract sets no hours by itself; add a "limit" row that says "pro rata".'
    paid = {(name, shift) for name, shift, _ in plan.prices}
    unpaid = [name for name in plan.people if any((name, s) not in paid for s in plan.work)]
    if paid and unpaid:
        more = f" and {len(unpaid) - _MOST_NAMES} more" * (len(unpaid) > _MOST_NAMES)
        names = ", ".join(unpaid[:_MOST_NAMES]) + more
        yield f"Note: some shifts of {names} have no rate of pay, so they cost nothing."
