"""Cells that hold numbers: amounts, weights and times of day."""

from __future__ import annotations

import math
import re
from fractions import Fraction

from prunus.csp.formats.timetable.sheets import Mistake, key
from prunus.csp.formats.timetable.vocabulary import suggestion
from prunus.csp.problems.timetables.plan import MINUTES_A_DAY, Amount, Hours

MAX_NUMBER = 1_000_000

_NUMBER = r"\d{1,9}(?:[.,]\d{1,9}|:[0-5]\d(?::00)?)?"
SIDE = (
    r"(?:(?P<low>at least|min\.?|minimum(?: of)?|>=|\u2265|no (?:fewer|less) than)"
    r"|(?P<high>at most|max\.?|maximum(?: of)?|<=|\u2264|up to|no more than|within)"
    r"|(?P<both>exactly|=)|between|from)? ?"
)
_PER = (
    r"(?:(?: ?/ ?| ?\b(?:per|a|each|every|in a|in each|in every) )(?P<per>[a-z]+)"
    r"| ?\b(?P<total>in total|in all|total)"
    r"| ?\b(?:in|over) (?:any|a rolling) (?P<run>[1-9]\d{0,2}) days"
    r"| ?\b(?:per|in|over|each|every|in each|in every) (?P<block>[1-9]\d{0,2}) days)?"
)
_AMOUNT = re.compile(
    rf"{SIDE}(?P<first>{_NUMBER})(?: ?(?:to|-|and) ?(?P<second>{_NUMBER}))? ?"
    r"(?P<unit>[a-z]+)??"
    rf"(?P<stretch>{_PER})"
)
_PRO_RATA = re.compile(r",? ?\bpro[ -]?rat(?:a|ed)\b")
_AVERAGE = re.compile(r",? ?\b(?:(?:an? |on )?average(?: of)?|averaged|averaging|avg\.?)(?= |$)")
_WORKED = re.compile(r"\b(?:worked|working) (?=h)|(?<=hours) (?:worked|of work)")
_WEEKLY = re.compile(r"( ?/ ?| (?:per|a|each|every) )week(?= (?:over|in|across|each|every|per) )")
_WORDS = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_SHARE_WORDS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5}
_SHARE = (
    r"\d{1,3}(?:[.,]\d{1,4})? ?(?:%|per ?cent)|\d{1,3} ?(?:/|in|of|out of|per) ?[1-9]\d{0,2}"
    rf"|(?:a |\d[ -])?(?:{'|'.join(_SHARE_WORDS)})s?"
)
_SHARES = re.compile(
    rf"{SIDE}(?P<first>{_SHARE}|\d{{1,3}}(?= ?(?:to|-|and).*%))"
    rf"(?: ?(?:to|-|and) ?(?P<second>{_SHARE}))?"
    r"(?: staff| people| of (?P<among>.+?))?(?: (?:per|each|on each|on every) (?P<per>shift|day))?"
)
_UNITS_OF_TIME = ("shift", "period", "day", "week", "month", "total")
_SPELLINGS = {"h": "hours", "hr": "hours", "hrs": "hours", "person": "people"}
_TIME = r"(\d\d?)(?:[:.h]?([0-5]\d)(?::00)?)? ?(?:h|([ap])\.?m\.?)?"
_HOURS = re.compile(rf"{_TIME} ?(?:-|to|until) ?{_TIME}")
_EARLIEST = 6 * 60
"""Even among times of the 24-hour clock, "1:00-5:00" is hardly meant for the night."""


def amount(text: str, units: tuple[str, ...], pers: tuple[str, ...], bare: str = "") -> Amount:
    """Such as `at most 37.5 hours per week`.

    A unit may be left out if there is only one, or if "" is among them. A number alone gives
    the bound that `bare` names: `low`, `high` or `both`. Among `pers` may also be the words that
    the amount is allowed: `average`, `pro rata` and `worked`.
    """
    said, flags = _in_figures(re.sub(r"[()]|(?i:^counts? as )", " ", text)), {}
    for word, sign in (("pro rata", _PRO_RATA), ("average", _AVERAGE), ("worked", _WORKED)):
        said, flags[word] = sign.subn("", said)
    if not flags["average"]:  # "40 hours per week in total" adds up the shifts, not the weeks.
        said = re.sub(r"(?<=week) in (?:total|all)$", "", said.strip())
    said, weekly = _WEEKLY.subn("", _in_days(said.strip()))
    if weekly and not flags["average"] and not re.search(r" (?:over|across|in) .*days$", said):
        raise Mistake(f'"{text}" could be for each week or "on average"; write which')
    flags["average"] |= weekly
    match = _AMOUNT.fullmatch(said)
    if match is None:
        if re.fullmatch(r"\d{4}-\d\d-\d\d|\d+-[A-Za-z]{3}", text):
            raise Mistake(f'the Amount has turned into the date {text}; write a range as "2 to 4"')
        if said.endswith(" in any week"):
            raise Mistake(f'in "{text}", write "per week" for each week or "in any 7 days"')
        example = " ".join(filter(None, ["" if bare else "at most", "5", units[0]]))
        if flags["average"] and "average" in pers:
            example = "at most 48 hours per week averaged over 4 weeks"
        raise Mistake(f'the Amount "{text}" is not understood; write it like "{example}"')
    if unwanted := [word for word in flags if flags[word] and word not in pers]:
        raise Mistake(f'"{unwanted[0]}" does not go with this rule; leave it out of "{text}"')
    unit, (per, length) = _unit(match["unit"] or "", units), _per(match, pers)
    if flags["average"] and not weekly:
        if per != "week":
            raise Mistake(f'an average is for a week; write "{text}" with "per week" in it')
        per = "total"
    out_of = 100 if flags["average"] and unit != "hours" else 1
    ends = [_number(match[name] or match["first"], unit, out_of) for name in ("first", "second")]
    low, high = _sides(text, match, ends[0], ends[1], bare)
    average, pro_rata, worked = (bool(flags[word]) for word in ("average", "pro rata", "worked"))
    return Amount(low, high, unit, per, length, out_of, average, pro_rata, worked)


def _in_figures(text: str) -> str:
    return re.sub(rf"\b({'|'.join(_WORDS)})\b", lambda m: str(_WORDS.index(m[0]) + 1), key(text))


def _in_days(text: str) -> str:
    """Weeks and fortnights, and the other ways to say how long a stretch is."""
    text = re.sub(r"\bweekly$", "per week", text)
    text = re.sub(r"\bin (?:every )?(?=\d+ days$)", "in any ", text)
    text = re.sub(
        r"\b(?:over|across|in) the (?:whole )?(?:plan|roster|rota|period)$", "in total", text
    )
    text = re.sub(r"\b(?:over|across) (?:the|a|each) month$", "per month", text)
    text = re.sub(r"(?:\b(?:in|over) )?(?:/ ?|\b(?:a|the) )fortnight$", " per 2 weeks", text)
    text = re.sub(r"\bfortnight$", "2 weeks", text)
    text = re.sub(
        r"\b(?:an? )?(\d\d?)[ -]weeks?(?: period)?$", lambda m: f"{7 * int(m[1])} days", text
    )
    return " ".join(re.sub(r"\b(?=rolling)(?<!a )", "a ", text).split())


def _sides(
    text: str, match: re.Match[str], first: int, second: int, bare: str = ""
) -> tuple[int | None, int | None]:
    side = next((name for name in ("low", "high", "both") if match[name]), "")
    if match["second"] and (side or second < first):
        raise Mistake(f'the Amount "{text}" is no range; write one like "2 to 4"')
    side = "both" if match["second"] else side or bare
    if not side:
        raise Mistake(f'"{text}" could be "at least {text}", "at most {text}" or "exactly {text}"')
    return None if side == "high" else first, None if side == "low" else second


def share(text: str) -> tuple[Amount, str] | None:
    """Such as `at least 30% of nurses`, with what follows `of`. `None` if it is no share."""
    if re.search(r"(?<![\d:])\d:\d(?![\d:])", text):
        raise Mistake(f'in "{text}", a ratio like 1:3 could be "1 in 3" or "1 in 4"; write which')
    if small := re.search(r"\b0[.,](?!0+$)(\d\d?)$", text):
        raise Mistake(f'"{text}" is less than one person; write a share like "{small[1]:0<2}%"')
    match = _SHARES.fullmatch(_in_figures(text))
    if match is None:
        return None
    ends = [_fraction(match[name] or match["first"]) for name in ("first", "second")]
    if max(ends) > 1:
        raise Mistake(f'"{text}" is more than everyone')
    out_of = math.lcm(*(end.denominator for end in ends))
    low, high = _sides(text, match, int(ends[0] * out_of), int(ends[1] * out_of))
    return Amount(low, high, "share", match["per"] or "", out_of=out_of), match["among"] or ""


def _fraction(text: str) -> Fraction:
    numbers = [Fraction(each.replace(",", ".")) for each in re.findall(r"\d[\d.,]*", text)]
    words = [Fraction(parts) for word, parts in _SHARE_WORDS.items() if word in text]
    part, whole, *_ = [*(numbers or [Fraction(1)]), *words, Fraction(100)]
    return part / whole


def stretch(text: str, pers: tuple[str, ...]) -> tuple[str | int, int]:
    """Such as `per 4 weeks`, as the `per` and `length` of an amount."""
    match = re.fullmatch(rf"(?P<stretch>{_PER})", _in_days(_in_figures(text)))
    if match is None:
        raise Mistake(f'"{text}" is not understood; write "per week", "per month" or "in total"')
    return _per(match, pers)


def _unit(word: str, units: tuple[str, ...]) -> str:
    named = [unit for unit in units if unit]
    if not word and ("" in units or len(units) == 1):
        return units[0]
    if not word:
        raise Mistake(f"the Amount must say what it counts: {' or '.join(named)}")
    for spelling in (word, f"{word}s", _SPELLINGS.get(word)):
        if spelling in named:
            return spelling
    raise Mistake(f'this rule cannot count "{word}"{suggestion(word, named)}')


def _per(match: re.Match[str], pers: tuple[str, ...]) -> tuple[str | int, int]:
    per = next((word for word in ("total", "run", "block") if match[word]), match["per"] or "")
    if per and (per not in pers or (match["per"] and per not in _UNITS_OF_TIME)):
        choices = [word for word in pers if word in _UNITS_OF_TIME[:-1]]
        said = match["stretch"].strip()
        raise Mistake(f'this rule cannot count "{said}"{suggestion(per, choices)}')
    return int(match["run"]) if match["run"] else per, int(match["block"] or 0)


def _number(text: str, unit: str, out_of: int = 1) -> int:
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text):
        raise Mistake(f'"{text}" could be thousands or a fraction; write it like 1500 or 1.5')
    whole, _, minutes = text.partition(":")
    value = Fraction(whole.replace(",", ".")) + Fraction(int(minutes[:2] or 0), 60)
    if value > MAX_NUMBER:
        raise Mistake(f"{text} is more than {MAX_NUMBER:,}, the limit")
    if unit == "hours":
        return round(value * 60)
    if (value * out_of).denominator != 1 or minutes:
        kind = "be a whole number" if out_of == 1 else "have at most two decimals"
        raise Mistake(f"{text} must {kind}")
    return int(value * out_of)


def exactly(text: str, unit: str, pers: tuple[str, ...] = ()) -> Amount:
    found = amount(text, (unit,), pers, bare="both")
    if found.low != found.high:
        raise Mistake(f'the Amount must be a plain number of {unit}, not "{text}"')
    return found


def weight(text: str) -> int | None:
    word = key(text)
    if word in ("", "no", "false", "must"):
        return None
    if word in ("yes", "true", "x", "wish"):
        return 1
    if not re.fullmatch(_NUMBER, word) or not (number := _number(word, "")):
        raise Mistake(
            f'the Wish "{text}" must be a whole number from 1 up; leave it empty for a firm rule'
        )
    return number


def is_hours(text: str) -> bool:
    return _HOURS.fullmatch(key(text)) is not None


def hours(text: str, by_day: bool = False) -> Hours:
    """An end that is not after the start is on the next day.

    With `by_day`, 8:30 is known to be in the morning, and it need not be written 08:30.
    """
    match = _HOURS.fullmatch(key(text))
    if match is None:
        raise Mistake(f'the Time "{text}" is not understood; write it like "07:00-15:00"')
    first, last = match.groups()[:3], match.groups()[3:]
    start, end = _minutes(text, *first) % MINUTES_A_DAY, _minutes(text, *last)
    in_doubt = [not half and re.fullmatch("[1-9]|1[0-2]", hour) for hour, _, half in (first, last)]
    # "9-5" is no shift of twenty hours, and "9:00-05:00" hardly one.
    wraps = end <= start < 13 * 60 and (in_doubt[1] or (in_doubt[0] and len(first[0]) == 1))
    mixes_clocks = any(in_doubt) and (first[2] or last[2])
    # "5-9" fits the morning and the evening, but "10:00-12:00" and "8h-12h" are on one clock.
    is_plain = first[1] and (len(first[0]) == 2 or (by_day and start >= _EARLIEST))
    fits_twice = all(in_doubt) and not is_plain and "h" not in match[0]
    if wraps or mixes_clocks or fits_twice:
        raise Mistake(
            f'"{text}" could be morning or evening; write it like "09:00-17:00" or "9am-5pm"'
        )
    return start, end if end > start else end + MINUTES_A_DAY


def shows_afternoon(text: str) -> bool:
    """Whether it has an hour that only the 24-hour clock has."""
    match = _HOURS.fullmatch(key(text))
    return match is not None and max(int(match[1]), int(match[4])) > 12


def _minutes(text: str, hour: str, minute: str | None, half: str | None) -> int:
    minutes = int(hour) * 60 + int(minute or 0)
    if minutes > MINUTES_A_DAY or (half and not 1 <= int(hour) <= 12):
        raise Mistake(f'"{text}" has a time that is not on the clock')
    return minutes % 720 + 720 * (half == "p") if half else minutes
