"""Cells that hold money, and what each shift costs by the rows with the rule `pay`."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import product

from prunus.csp.formats.timetable import amounts
from prunus.csp.formats.timetable.definitions import Definitions
from prunus.csp.formats.timetable.rows import Row, per_hour
from prunus.csp.formats.timetable.scopes import Scope, narrowest, scope_of
from prunus.csp.formats.timetable.sheets import Mistake, key
from prunus.csp.problems.timetables.plan import Amount, Slot

MAX_RATE, MAX_BUDGET, MAX_DECIMALS = 10**6, 10**10, 4

_SIGN = r"[$£€¥₹]|(?:gbp|usd|eur|chf|aud|nzd|cad|sek|nok|dkk|pln|inr|zar|kr|zł)\b\.?"
_MONEY = (
    rf"(?:(?P<before>{_SIGN}) ?)?(?P<number>\d(?:[\d.,' ]{{0,20}}\d)?)"
    rf"(?: ?(?P<after>{_SIGN}|pounds|dollars|euros?))?"
)
_RATE = re.compile(
    rf"(?P<plus>plus |\+ ?|extra )?{_MONEY}(?P<extra> extra| more)?"
    r"(?:(?: ?/ ?| (?:per|an?|each) )(?P<per>hour|hr|h|shift|night|day|duty|call))?"
    r"(?P<on_top> extra| more| on top)?",
    re.IGNORECASE,
)
_BUDGET = re.compile(rf"{amounts.SIDE}{_MONEY} ?(?P<stretch>.*)", re.IGNORECASE)
_FIGURE = r"(\d{1,3}(?:[.,]\d{1,4})?)"
_TIMES = re.compile(rf"(?:[x*\u00d7]|times) ?{_FIGURE}|{_FIGURE} ?(?:[x\u00d7]|times)")
_PERCENT = re.compile(rf"(?:plus|\+) ?{_FIGURE} ?%|{_FIGURE} ?% (?:extra|more|on top)")
_FACTORS = {
    "double time": Fraction(2),
    "time and a half": Fraction(3, 2),
    "time and a third": Fraction(4, 3),
    "time and a quarter": Fraction(5, 4),
}


@dataclass(frozen=True, eq=False)
class Rate:
    scope: Scope
    kind: str
    """A `base` rate, a `factor` that multiplies it, or an `extra` on top of both."""
    value: Fraction
    is_hourly: bool = False


def set_prices(known: Definitions) -> None:
    plan, rates, currencies = known.plan, list[Rate](), dict[str, Row]()
    for row in known.of("pay", "person", "budget"):
        text = row["pay"] or (row["hourly rate"] and per_hour(row["hourly rate"]))
        if text := text if row.kind == "person" else row["amount"]:
            with row.blamed():
                if plan.is_school:
                    raise Mistake("pay is for rosters, and not for schools")
                if row.kind != "budget":
                    rates.append(_rate(text, scope_of(row, known)))
                _note_currency(text, row, currencies)
    plan.currency = next(iter(currencies), "{}")

    @cache
    def price(shift: str, apply: tuple[Rate, ...]) -> Fraction | Mistake | None:
        return _price(plan.shifts[shift], apply)

    for name, (shift, slot) in product(plan.people if rates else (), plan.shifts.items()):
        own = [rate for rate in rates if name in rate.scope.who and shift in rate.scope.what]
        for day in sorted(slot.days | plan.fixed) if own else ():
            apply = tuple(rate for rate in own if day in rate.scope.days)
            found = price(shift, apply)
            if isinstance(found, Mistake):
                where = f"{name} on {shift}, {plan.calendar.name(day)}"
                with apply[-1].scope.row.blamed():
                    raise Mistake(f"for {where}, {found}")
            if found is not None:
                plan.prices[name, shift, day] = found
    if rates and all(rate.kind == "factor" for rate in rates):
        with rates[0].scope.row.blamed():
            raise Mistake('it raises a rate of pay, but no row gives one, like "18.50 per hour"')


def _price(shift: Slot, rates: tuple[Rate, ...]) -> Fraction | Mistake | None:
    def cost(rate: Rate) -> Fraction:
        if not rate.is_hourly:
            return rate.value
        minutes = shift.minutes
        if shift.on_call:  # It is paid for its length, whatever it counts as.
            minutes = shift.hours and shift.hours[1] - shift.hours[0]
        if minutes is None:
            raise Mistake(f"the pay is by the hour, but {shift.origin.place} has no Time")
        return rate.value * minutes / 60

    def chosen(kind: str) -> Rate | None:
        return narrowest(
            {r.scope: r for r in rates if r.kind == kind}, lambda r: (r.value, r.is_hourly)
        )

    try:
        base, factor = chosen("base"), chosen("factor")
        extras = [cost(rate) for rate in rates if rate.kind == "extra"]
        if base is None and not extras:
            return None
        return sum(extras, (cost(base) if base else 0) * (factor.value if factor else Fraction(1)))
    except Mistake as mistake:
        return mistake


def _rate(text: str, scope: Scope) -> Rate:
    said = re.sub(r" ?(p/?h|hourly)$", " per hour", key(text))
    if said in _FACTORS:
        return Rate(scope, "factor", _FACTORS[said])
    for pattern, start, parts in ((_TIMES, 0, 1), (_PERCENT, 1, 100)):
        if match := pattern.fullmatch(said):
            number = Fraction((match[1] or match[2]).replace(",", "."))
            return Rate(scope, "factor", start + number / parts)
    if said.endswith("%"):
        raise Mistake(
            f'"{text}" could be on top of the rate or not; write "plus 30%" or "1.3 times"'
        )
    if not (match := _RATE.fullmatch(said)):
        raise Mistake(
            f'the pay "{text}" is not understood; write it like "18.50 per hour", '
            '"140 per shift", "plus 30%" or "plus 20 per shift"'
        )
    if not match["per"]:
        raise Mistake(f'"{text}" could be "{text} per hour" or "{text} per shift"')
    if match["per"] in ("night", "call") and not scope.row["what"]:
        raise Mistake(f'"{text}" is for some shifts only; name them under What')
    kind = "extra" if match["plus"] or match["extra"] or match["on_top"] else "base"
    return Rate(scope, kind, _number(match, MAX_RATE), match["per"].startswith("h"))


def budget(text: str, pers: tuple[str, ...]) -> Amount:
    match = _BUDGET.fullmatch(key(text))
    if match is None or match["low"] or match["both"]:
        raise Mistake(
            f'the budget "{text}" is not understood; write it like "at most 9000 per week"'
        )
    most, (per, length) = _number(match, MAX_BUDGET), amounts.stretch(match["stretch"], pers)
    return Amount(None, most.numerator, "money", per, length, most.denominator)


def _number(match: re.Match[str], limit: int) -> Fraction:
    text = re.sub(r"[' ](?=\d{3}\b)", "", match["number"])
    marks = re.findall(r"\D", text)
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text):
        if limit == MAX_RATE and match["before"] not in ("£", "$"):
            raise Mistake(f'"{text}" could be thousands or a fraction; write it like 1500 or 1.5')
        # No budget is in tenths of a cent.
        text = text.replace("," if limit == MAX_RATE else marks[0], "")
    elif len(marks) > 1 and re.fullmatch(r"\d{1,3}([.,])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?", text):
        text = text.replace(marks[0], "")
    if not re.fullmatch(rf"\d+([.,]\d{{1,{MAX_DECIMALS}}})?", text):
        raise Mistake(f'"{match["number"]}" must be a sum with at most {MAX_DECIMALS} decimals')
    if (value := Fraction(text.replace(",", "."))) > limit:
        raise Mistake(f"{text} is more than {limit:,}, the limit")
    return value


def _note_currency(text: str, row: Row, currencies: dict[str, Row]) -> None:
    match = re.search(_MONEY, unicodedata.normalize("NFKC", text), re.IGNORECASE)
    if match and (sign := match["before"] or match["after"]):
        sign = {"pou": "£", "dol": "$", "eur": "€", "gbp": "£"}.get(sign[:3].lower(), sign.upper())
        sign = {"KR": "kr", "KR.": "kr", "ZŁ": "zł", "USD": "$"}.get(sign, sign)
        currencies.setdefault(f"{sign}{{}}" if len(sign) == 1 else f"{{}} {sign}", row)
        if len(currencies) > 1:
            first = next(iter(currencies.values()))
            raise Mistake(f"{first.sheet.place(first.number)} has another currency; keep to one")
