"""The rules of wards beside plain statements of them, over every roster of a tiny plan.

A roster is a text for each person, with a letter for each day and `.` for a day off.
"""

import math
import random
import re
from fractions import Fraction
from functools import cache
from itertools import combinations, product

import numpy as np
import pytest

from prunus.csp.formats import FormatError, Source
from prunus.csp.formats.timetable import read

HEADINGS = "Rule;Who;What;Days;Time;Amount;Wish;Groups"
TIMES = {"D": (8, 16), "N": (21, 31), "C": (17, 32)}


def off_by(value, low=0, high=1000):
    return math.ceil(max(low - value, value - high, 0))


def hours(duties):
    return Fraction(15, 2) * duties.count("D") + 10 * duties.count("N")


def worked(duties):
    return len(duties) - duties.count(".")


def longest_rest(duties, first, last):
    """In hours, between the start of day `first` and that of day `last`."""
    clock = [" "] * (24 * (max(last, len(duties)) + 2))
    for day, letter in enumerate(duties):
        start, end = TIMES.get(letter, (0, 0))
        clock[24 * day + start : 24 * day + end] = "#" * (end - start)
    return max(map(len, "".join(clock[24 * first : 24 * last]).split("#")))


def spread(counts, shares):
    """Between whoever is most above their due and whoever is most below."""
    above = [
        n - sum(counts) * Fraction(s, sum(shares)) for n, s in zip(counts, shares, strict=True)
    ]
    return max(above) - min(above)


class Tiny:
    letters = "DN."
    words = {"D": "Day", "N": "Night", ".": ""}  # noqa: RUF012

    @classmethod
    def all(cls):
        weeks = map("".join, product(cls.letters, repeat=len(cls.days)))
        return product(weeks, repeat=len(cls.people))

    @classmethod
    def of(cls, values):
        cells = {(name, day): [] for name in cls.people for day in cls.days}
        for duty in values["shifts"]:
            cells[duty["who"], int(duty["day"][-2:])].append(duty["shift"])
        letters = {word: letter for letter, word in cls.words.items()}
        return tuple(
            "".join(letters[" + ".join(cells[name, day])] for day in cls.days)
            for name in cls.people
        )


class Team(Tiny):
    """Three on Saturday and Sunday. A day costs 7.5 x 12.49, and a senior's 7.5 x 20."""

    people, days = ("Ash", "Birch", "Cedar"), (6, 7)
    rows = (
        "days;;;6-7 Mar 2027",
        "person;Ash;;;;;;senior, nurse",
        "person;Birch;;;;;;nurse",
        "person;Cedar;;;;50%",
        "shift;;Day;;08:00-16:00;7.5",
        "shift;;Night;;21:00-07:00",
    )

    @staticmethod
    def shifts(*roster):
        """Who is on each shift, as ones and zeros."""
        return [[p[day] == shift for p in roster] for day in (0, 1) for shift in "DN"]

    rules = (
        (
            "need;senior;;;;at least 40%",
            lambda *r: sum(off_by(on[0], Fraction(2, 5) * sum(on)) for on in Team.shifts(*r)),
        ),
        (
            "need;senior;Night;;;at most half of nurse",
            lambda a, b, c: sum(x == "N" != y for x, y in zip(a, b, strict=True)),
        ),
        (
            "need;nurse;;Sun;;1 in 2 to 2 in 3 per day",
            lambda a, b, c: (
                worked(a[1] + b[1]) + (c[1] != ".") > 0
                and (c[1] == "." or worked(a[1] + b[1]) == 0)
            ),
        ),
        ("need;;Day;;;at least 1", lambda *r: sum(not any(on) for on in Team.shifts(*r)[::2])),
        ("together;Ash, Birch;;;;", lambda *r: sum(on[0] != on[1] for on in Team.shifts(*r))),
        (
            "together;everyone;Night;Sat;;",
            lambda a, b, c: 0 < (a[0] + b[0] + c[0]).count("N") < 3,
        ),
        (
            "together;Birch with Cedar;;;;at least 1 shift",
            lambda *r: not any(on[1] and on[2] for on in Team.shifts(*r)),
        ),
        ("apart;Ash and Birch;;;;", lambda *r: sum(on[0] and on[1] for on in Team.shifts(*r))),
        (
            "only with;Cedar with nurse;;;;",
            lambda *r: sum(on == [0, 0, 1] for on in Team.shifts(*r)),
        ),
        ("always;Cedar;Night;Sun;;", lambda a, b, c: c[1] != "N"),
        ("off;Ash;;Sun;;", lambda a, b, c: a[1] != "."),
        (
            "fair;;;;;within 0 shifts pro rata",
            lambda *r: off_by(spread([*map(worked, r)], [2, 2, 1]), high=0),
        ),
        (
            "fair;;;;;within 4 hours pro rata",
            lambda *r: off_by(spread([*map(hours, r)], [2, 2, 1]), high=4),
        ),
        (
            "limit;;;;;at most 15 hours pro rata",
            lambda a, b, c: (
                off_by(hours(a), high=15) + off_by(hours(b), high=15) + off_by(hours(c), high=7.5)
            ),
        ),
        ("limit;;;;;at least 2 shifts pro rata", lambda a, b, c: 4 - worked(a + b) + (c == "..")),
    )


class Paid(Team):
    rows = (
        *Team.rows,
        "pay;;;;;£12.49 per hour",
        "pay;senior;;;;£20 an hour",
        "pay;;Night;;;plus 30%",
        "pay;;;Sun;;£5.25 extra per shift",
    )

    @staticmethod
    def pay(*roster):
        return sum(
            rate * hours(duty) * (Fraction(13, 10) if duty == "N" else 1) + Fraction("5.25") * day
            for rate, duties in zip(
                [20, Fraction("12.49"), Fraction("12.49")], roster, strict=False
            )
            for day, duty in enumerate(duties)
            if duty != "."
        )

    rules = (
        ("budget;;;;;at most £400.50", lambda *r: off_by(Paid.pay(*r) / 1, high=Fraction("400.5"))),
        ("budget;senior;;;;200 in total", lambda a, b, c: off_by(Paid.pay(a), high=200)),
        *Team.rules[3:11],
    )


class Away(Tiny):
    """Three from Friday to Sunday. Ash's leave counts as hours, and Birch's does not."""

    people, days, letters = ("Ash", "Birch", "Cedar"), (5, 6, 7), "D."
    rows = (
        "days;;;5-7 Mar 2027",
        "person;Ash",
        "person;Birch",
        "person;Cedar;;;;0.5",
        "shift;;Day;;08:00-16:00;7.5",
        "leave;Ash;;5 Mar;;6 hours",
        "leave;Birch;;5 Mar",
    )

    @classmethod
    def all(cls):
        return (roster for roster in super().all() if roster[0][0] == roster[1][0] == ".")

    rules = (
        (
            "fair;;;;;within 2 hours",
            lambda a, b, c: off_by(spread([hours(a) + 6, hours(b), hours(c)], [1, 1, 1]), high=2),
        ),
        (
            "fair;;;;;within 5 hours pro rata",
            lambda a, b, c: off_by(spread([hours(a) + 6, hours(b), hours(c)], [6, 4, 3]), high=5),
        ),
        (
            "fair;;;;;within 1 shift pro rata",
            lambda *r: off_by(spread([*map(worked, r)], [4, 4, 3]), high=1),
        ),
        (
            "limit;;;;;at least 3 shifts in total pro rata",
            lambda a, b, c: 4 - worked(a + b) + (c == "..."),
        ),
        (
            "limit;;;;;at least 5 shifts per week",  # 5 x 2/7 and 5 x 3/7
            lambda a, b, c: (a == "...") + (b == "...") + off_by(worked(c), 2),
        ),
    )


class Fortnight(Tiny):
    """Ash from Saturday 6 to Saturday 13 March, on 80% and with leave on Tuesday and Wednesday."""

    people, days = ("Ash",), range(6, 14)
    rows = (
        "days;;;6-13 Mar 2027",
        "week starts;;;Sunday",
        "person;Ash;;;;30 hours per week",
        "full time;;;;;37.5 hours per week",
        "shift;;Day;;08:00-16:00;7.5",
        "shift;;Night;;21:00-07:00",
        "leave;Ash;;9 Mar;;6 hours",
        "leave;Ash;;10 Mar",
    )

    @classmethod
    def all(cls):
        return (roster for roster in super().all() if roster[0][3:5] == "..")

    rules = (
        # Of the first week there is one day, which is less than a shift.
        ("limit;;;;;at least 36 hours per week", lambda a: off_by(hours(a[1:]) + 6, 36)),
        ("limit;;;;;at most 30 hours per week", lambda a: off_by(hours(a[1:]) + 6, high=30)),
        ("limit;;;;;at most 30 hours worked per week", lambda a: off_by(hours(a[1:]), high=30)),
        (
            "limit;;;;;at most 30 hours per week in total",
            lambda a: off_by(hours(a[1:]) + 6, high=30),
        ),
        (
            "limit;;;;;at most 3 shifts in 7 days",
            lambda a: off_by(worked(a[:7]), high=3) + off_by(worked(a[1:]), high=3),
        ),
        (
            "limit;;;;;at most 3 shifts per week averaged over 1 week",  # No average is of one day.
            lambda a: off_by(worked(a[:7]), high=3) + off_by(worked(a[1:]), high=3),
        ),
        ("limit;;;;;at most 5 hours in total", lambda a: off_by(hours(a), high=0)),
        ("limit;;Night;;;at least 20 hours in total", lambda a: off_by(10 * a.count("N"), 20)),
        (
            "limit;;;;;at most 35 hours per week on average",
            lambda a: off_by(hours(a) + 6, high=40),
        ),
        (
            "limit;;;;;at least 28 hours a week on average",
            lambda a: off_by(hours(a) + 6, 32),
        ),
        (
            "limit;;;;;at most 2.75 shifts per week averaged over 4 weeks",
            lambda a: off_by(worked(a), high=3),  # 2.75 x 8/7
        ),
        (
            "limit;;;;;at least 7 shifts per week pro rata",
            lambda a: off_by(worked(a[1:]), 4),  # 7 x 80% x 5/7, and 0.8 on the first day
        ),
        (
            "limit;;;;;at most 35 hours per week pro rata",
            lambda a: off_by(hours(a[1:]) + 6, high=24),  # 35 x 80% x 6/7
        ),
        ("limit;;;;;at least 7 shifts per fortnight", lambda a: off_by(worked(a), 3)),  # 7 x 6/14
        ("rest;;;;;60 hours per week", lambda a: longest_rest(a, 1, 8) < 60),
        (
            "weekly rest;;;;;70 hours in any 7 days",
            lambda a: (longest_rest(a, 0, 7) < 70) + (longest_rest(a, 1, 8) < 70),
        ),
        ("weekly rest;;;;;3 days in a row", lambda a: "..." not in a[1:]),
        ("only after;;Night after Day;;;", lambda a: len(re.findall("(?=[^D]N)", a))),
        ("never;;Day after Night;;;", lambda a: a.count("ND")),
        ("in a row;;Night;;;2 to 2 days", lambda a: len(re.findall("(?=[^N]N[^N]|NNN)", a))),
        ("never;;work then off;Sun;;", lambda a: a[1] != "." == a[2]),
    )


class Calls(Tiny):
    """Ash from Friday to Monday. `c` is on call only, and `d` is a day and then on call.

    The night overlaps being on call, and so does an early start the morning after.
    """

    people, days, letters = ("Ash",), range(5, 9), "DNEdce."
    words = Tiny.words | {"E": "Early", "d": "Day + Call", "e": "Early + Call", "c": "Call"}
    rows = (
        "days;;;5-8 Mar 2027",
        "person;Ash",
        "shift;;Day;;08:00-16:00;7.5",
        "shift;;Night;;21:00-07:00",
        "shift;;Early;;07:00-14:30",
        "on call;;Call;;17:00-08:00;2 hours",
    )

    @classmethod
    def all(cls):
        return (roster for roster in super().all() if not re.search("[dce][Ee]", roster[0]))

    @staticmethod
    def count(pattern, duties):
        return len(re.findall(f"(?={pattern})", duties))

    rules = (
        ("only after;;Call after Day;;;", lambda a: Calls.count("[ce]", a)),
        ("only after;;Call after work;weekends;;", lambda a: a[1:3].count("c")),
        ("never;;Call after Early;;;", lambda a: a.count("e")),
        ("never;;Call then Day;;;", lambda a: Calls.count("[dce][Dd]", a)),
        ("need;;Call;Sat;;exactly 1", lambda a: a[1] not in "dce"),
        ("need;;;Fri;;at most 0", lambda a: a[0] not in "c."),
        ("off;Ash;;Sat;;", lambda a: (a[1] != ".") + (a[1] in "de")),
        ("always;Ash;Day, Call;Sun;;", lambda a: a[2] not in "Ddce"),
        ("limit;;;;;at most 2 shifts", lambda a: off_by(Calls.count("[^c.]", a), high=2)),
        ("limit;;Day, Call;;;at most 1 day", lambda a: off_by(Calls.count("[Ddce]", a), high=1)),
        (
            "limit;;;;;at most 20 hours",
            lambda a: off_by(
                7.5 * Calls.count("[DdEe]", a) + 10 * a.count("N") + 2 * Calls.count("[dce]", a),
                high=20,
            ),
        ),
        ("in a row;;Day, Call;;;at most 2 days", lambda a: Calls.count("[Ddce]{3}", a)),
        ("in a row;;off;;;at most 1 day", lambda a: Calls.count("[c.]{2}", a)),
        ("rest;;;;;11 hours", lambda a: Calls.count("N[DdEe]", a)),
        ("rest;;Call;;;11 hours", lambda a: Calls.count("[dce][DdEe]", a)),
    )


PLANS = (Team, Paid, Fortnight, Calls)
EACH = [(plan, number) for plan in (*PLANS, Away) for number in range(len(plan.rules))]
EACH = [(plan, number) for plan, number in EACH if plan is not Paid or number < 2]
each_rule = pytest.mark.parametrize(("plan", "number"), EACH, ids=[p.rules[n][0] for p, n in EACH])


@cache
def misses(plan):
    """The place of each roster, and by how much it misses each rule."""
    rosters = list(plan.all())
    table = np.array([[miss(*roster) for _, miss in plan.rules] for roster in rosters], int)
    return {roster: place for place, roster in enumerate(rosters)}, table


def model_of(plan, weights, *more, **settings):
    rules = [f"{plan.rules[number][0]};{weight or ''}" for number, weight in weights.items()]
    text = "\n".join([HEADINGS, *plan.rows, *rules, *more, ""])
    return read(Source("plan.csv", text.encode()), **settings)


@each_rule
def test_a_rule_allows_what_it_says_and_as_a_wish_costs_what_it_misses(plan, number):
    places, table = misses(plan)
    assert 0 < np.sum(table[:, number] == 0) < len(places)
    assert model_of(plan, {number: None}).count() == np.sum(table[:, number] == 0)
    model = model_of(plan, {number: 3})
    every = list(model.solutions())
    assert len(every) == len(places)
    for solution in random.Random(number).sample(every, 15):
        values = model.values(solution)
        assert sum(u["cost"] for u in values["unmet"]) == 3 * table[places[plan.of(values)], number]


@pytest.mark.parametrize("plan", PLANS)
def test_mixed_rules_give_the_least_cost_or_a_minimal_conflict(plan):
    places, table = misses(plan)
    rng, statuses = random.Random(1), set()
    for _ in range(20):
        chosen = rng.sample(range(len(plan.rules)), rng.randint(5, 8))
        weights = {number: rng.choice([None, None, None, 1, 4]) for number in chosen}
        allowed = ~table[:, [number for number in chosen if weights[number] is None]].any(axis=1)
        costs = table[:, chosen] @ [weight or 0 for weight in weights.values()]
        model = model_of(plan, weights)
        result = model.solve()
        statuses.add(result.status)
        assert bool(result) == allowed.any()
        if not result:
            rows = [int(re.match(r"row (\d+)", x)[1]) - 2 - len(plan.rows) for x in model.explain()]
            blamed = [chosen[row] for row in rows if row >= 0]
            assert table[:, blamed].any(axis=1).all()
            for others in combinations(blamed, len(blamed) - 1) if min(rows) >= 0 else ():
                assert not table[:, list(others)].any(axis=1).all()
            continue
        roster = plan.of(values := model.values(result))
        best = allowed & (costs == costs[allowed].min())
        assert best[places[roster]]
        if plan is Paid:
            least = min(plan.pay(*each) for each, place in places.items() if best[place])
            assert plan.pay(*roster) == np.ravel(result.objective)[-1] == least
            assert abs(Fraction(values["pay"]) - least) <= Fraction(1, 200)
    assert statuses >= {"optimal", "unsatisfiable"}


def published(plan, roster, folder):
    rows = [["Name", *(f"{day} Mar" for day in plan.days)]]
    rows += [
        [name, *map(plan.words.get, own)] for name, own in zip(plan.people, roster, strict=True)
    ]
    (path := folder / "previous.csv").write_text("".join(",".join(row) + "\n" for row in rows))
    return path


def distance(first, second):
    """A shift and being on call change apart from each other."""
    parts = {"c": ".C", "d": "DC", "e": "EC"}
    first, second = ("".join(parts.get(x, f"{x}.") for x in "".join(r)) for r in (first, second))
    return sum(a != b for a, b in zip(first, second, strict=True))


@each_rule
def test_whatever_was_worked_there_is_a_repair_and_it_is_the_least(plan, number, tmp_path):
    places, table = misses(plan)
    rng, rosters = random.Random(number), list(places)
    breaking = [roster for roster in rosters if table[places[roster], number]]
    for past in (1, len(plan.days) - 1):
        before = rng.choice(breaking)
        settings = {"previous": published(plan, before, tmp_path)}
        settings["fixed"] = f"{plan.days[0]}-{plan.days[past - 1]} Mar"
        model = model_of(plan, {number: None}, **settings)
        result = model.solve()
        roster = plan.of(values := model.values(result))
        after = [r for r in rosters if [p[:past] for p in r] == [p[:past] for p in before]]
        least = min(table[places[each], number] for each in after)
        best = [each for each in after if table[places[each], number] == least]
        assert roster in best
        assert bool(values["broken"] + values["broken_before"]) == bool(least)
        assert result.objective == len(values["changes"]) == min(distance(before, r) for r in best)


@pytest.mark.parametrize("plan", PLANS)
def test_a_repair_under_many_rules_keeps_them_if_it_can(plan, tmp_path):
    places, table = misses(plan)
    rng, rosters, past = random.Random(2), list(places), len(plan.days) // 2
    for _ in range(16):
        before, chosen = rng.choice(rosters), rng.sample(range(len(plan.rules)), 3)
        settings = {"previous": published(plan, before, tmp_path)}
        settings["fixed"] = f"{plan.days[0]}-{plan.days[past - 1]} Mar"
        model = model_of(plan, dict.fromkeys(chosen), **settings)
        after = [r for r in rosters if [p[:past] for p in r] == [p[:past] for p in before]]
        keeping = [each for each in after if not table[places[each], chosen].any()]
        result = model.solve()
        if keeping:
            assert plan.of(model.values(result)) in keeping
            assert result.objective == min(distance(before, each) for each in keeping)
        elif result:
            assert "Rules that" in model.report(result)
        else:  # The days to come conflict, whatever was worked.
            assert table[:, chosen].any(axis=1).all()


def small_repair(folder, *rows, **settings):
    """Ash was to work all three days. The duties that come back are those of the last."""
    (path := folder / "previous.csv").write_text(
        "Name,1 Mar,2 Mar,3 Mar\nAsh,Day,Day,Day\nBea,,,\nCal,,,\n"
    )
    ward = ["days;;;1 Mar 2027 to 3 Mar 2027", "shift;;Day;;08:00-16:00", "need;;Day;;;exactly 1"]
    text = "\n".join([HEADINGS, *ward, "person;Ash", "person;Bea", "person;Cal", *rows, ""])
    model = read(Source("plan.csv", text.encode()), previous=path, **settings)
    duties = model._statement.bookings.duties.items()
    return model, {name: duty for (name, day, _), (duty, _) in duties if day.day == 3}


def test_a_repair_keeps_to_what_a_program_asks_for(tmp_path):
    model, last = small_repair(tmp_path, "leave;Ash;;3 Mar", "off;Bea;;3 Mar;;;5")
    wishing = model.copy()
    wishing.prefer(last["Bea"] == 1)
    model.minimize(3 - last["Bea"])
    for result in model.solve(), wishing.solve():
        assert (result.status, result.objective, result[last["Bea"]]) == ("optimal", 2, 1)
    with pytest.raises(ValueError, match="is a wish"):
        model.remove("row 9: off | Bea | 3 Mar")


def test_a_repair_does_not_bring_back_a_row_that_was_removed_or_replaced(tmp_path):
    model, last = small_repair(tmp_path, "leave;Ash, Bea, Cal;;3 Mar", fixed="1 Mar")
    looser, leave = model.copy(), "row 8: leave | Ash, Bea, Cal | 3 Mar"
    looser.replace(leave, last["Ash"] == 0)
    assert (looser.solve().objective, looser.explain()) == (2, [])
    model.remove(leave)
    assert (model.solve().objective, model.explain()) == (0, [])


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("rest;;;;;11 hours in 24", 'between shifts, write just "11 hours"'),
        ("rest;;;;;11 hours in every 24 hours", 'between shifts, write just "11 hours"'),
        ("limit;;;;;at most 40 hours a week over the roster", 'for each week or "on average"'),
        ("on call;;Phone\nlimit;;Phone;;;at most 24 hours", '"Phone" counts as 0 hours'),
        ("pay;;;;;plus 20 per night", "name them under What"),
        ("pay;;Night;;;plus 30%", "no row gives one"),
    ],
)
def test_a_row_that_would_mean_something_else_is_refused(row, message):
    with pytest.raises(FormatError, match=message):
        model_of(Team, {}, row)


def test_a_column_of_contracted_hours_needs_no_unit():
    more = ["full time;;;;;37.5 hours", "Rule;Name;Contracted hours", "person;Elm;22.5"]
    assert model_of(Team, {}, *more)._plan.people["Elm"].contract == Fraction(3, 5)
