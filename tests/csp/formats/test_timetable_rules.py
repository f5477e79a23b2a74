"""Each rule beside a plain statement of it, over every roster or timetable of a tiny plan."""

import random
import re
from functools import cache
from itertools import combinations, groupby, product

import numpy as np
import pytest

from prunus.csp.formats import Source
from prunus.csp.formats.timetable import read

HEADINGS = "Rule;Who;What;Days;Time;Where;Amount;Wish;Groups"


def off_by(value, low=0, high=1000):
    return max(low - value, value - high, 0)


def runs(text, letters):
    return [len(list(run)) for inside, run in groupby(text, letters.__contains__) if inside]


def times(pattern, *texts):
    return sum(len(re.findall(f"(?={pattern})", text)) for text in texts)


def hours(duties):
    return 7.5 * duties.count("D") + 10 * duties.count("N")


def worked(duties):
    return len(duties) - duties.count(".")


class Ward:
    """Ash and Birch from Friday to Monday. A roster has a letter a day: Day, Night or `.`."""

    rows = (
        "days;;;5 Mar 2027 to 8 Mar 2027",
        "person;Ash;;;;;;;senior",
        "person;Birch",
        "shift;;Day;;08:00-16:00;;7.5",
        "shift;;Night;;21:00-07:00",
    )
    rules = (
        (
            "need;;Day;;;;exactly 1",
            lambda a, b: sum((x + y).count("D") != 1 for x, y in zip(a, b, strict=True)),
        ),
        ("need;;;Sat;;;at least 1", lambda a, b: len({"D", "N"} - {a[1], b[1]})),
        ("need;senior;Night;weekends;;;at least 1", lambda a, b: 2 - a[1:3].count("N")),
        ("need;;;Mon;;;at most 1 per day", lambda a, b: off_by(worked(a[3] + b[3]), high=1)),
        ("limit;;;;;;2 to 3 shifts", lambda *r: sum(off_by(worked(p), 2, 3) for p in r)),
        (
            "limit;;;;;;at most 1 day per week",
            lambda *r: sum(off_by(worked(p[:3]), high=1) for p in r),
        ),
        ("limit;;;;;;at least 3 shifts per week", lambda *r: sum(p[:3] == "..." for p in r)),
        ("limit;Ash;;;;;at most 17 hours", lambda a, b: np.ceil(off_by(hours(a), high=17))),
        ("limit;Birch;;;;;at least 27,5 hours", lambda a, b: np.ceil(off_by(hours(b), 27.5))),
        (
            "limit;Ash;each;;;;at most 1 shift",
            lambda a, b: sum(off_by(a.count(s), high=1) for s in "DN"),
        ),
        ("limit;Birch;;;;;at most 0 weekends", lambda a, b: b[1:3] != ".."),
        (
            "limit;Ash;Night;;;;at most 1 shift in any 3 days",
            lambda a, b: sum(off_by(w.count("N"), high=1) for w in (a[:3], a[1:])),
        ),
        ("fair;;Night;;;;within 0 shifts", lambda a, b: abs(a.count("N") - b.count("N"))),
        (
            "fair;;;;;;within 3 hours",
            lambda a, b: np.ceil(off_by(abs(hours(a) - hours(b)), high=3)),
        ),
        ("leave;Ash;;6-7 Mar;;;", lambda a, b: worked(a[1:3])),
        ("never;except senior;any except Day;;;;", lambda a, b: b.count("N")),
        ("off;Birch;;Sun;06:00-09:00;;", lambda a, b: (b[1] == "N") + (b[2] == "D")),
        ("never;;Night then off then Day;;;;", lambda *r: times(r"N\.D", *r)),
        ("never;;work then off;Sat;;;", lambda *r: sum(p[1] != "." == p[2] for p in r)),
        ("always;Birch;Day;Fri, Mon;;;", lambda a, b: 2 - (b[0] + b[3]).count("D")),
        ("always;Ash;;Sun;;;", lambda a, b: a[2] == "."),
        ("in a row;;;;;;at most 2 days", lambda *r: times("[DN]{3}", *r)),
        ("in a row;;Night;;;;at least 3 days", lambda *r: times("[^N]NN?[^N]", *r)),
        ("in a row;Ash;off;;;;at most 1 day", lambda a, b: times(r"\.\.", a)),
        ("rest;;;;;;11 hours", lambda *r: times("ND", *r)),
        ("rest;Ash;Night;;;;at least 26 hours", lambda a, b: times("N[DN]", a) + times("N.D", a)),
    )

    @staticmethod
    def all():
        return product(map("".join, product("DN.", repeat=4)), repeat=2)

    @staticmethod
    def of(values):
        letters = {(s["who"], int(s["day"][-1])): s["shift"][0] for s in values["shifts"]}
        return tuple(
            "".join(letters.get((p, d), ".") for d in range(5, 9)) for p in ("Ash", "Birch")
        )


class Week:
    """One person's week, which repeats. The night runs into the next day's day shift."""

    rows = (
        "days;;;Mon to Sun",
        "person;Ash",
        "shift;;Day;;08:00-16:00",
        "shift;;Night;;22:00-09:00",
    )
    rules = (
        ("in a row;;;;;;at most 3 days", lambda a: times("[DN]{4}", a + a[:3])),
        ("in a row;;off;;;;at least 2 days", lambda a: times(r"[DN]\.[DN]", a + a[:2])),
        ("limit;;;;;;at least 5 shifts per week", lambda a: off_by(worked(a), 5)),
        ("limit;;;;;;at least 1 weekend", lambda a: a[5:] == ".."),
        ("always;Ash;Night;Sun;;;", lambda a: a[6] != "N"),
        ("always;Ash;;Mon;;;", lambda a: a[0] == "."),
        ("rest;;;;;;14 hours", lambda a: times("NN", a + a[0])),
    )

    @staticmethod
    def all():
        weeks = map("".join, product("DN.", repeat=7))
        return ((week,) for week in weeks if "ND" not in week + week[0])

    @staticmethod
    def of(values):
        letters = {shift["day"]: shift["shift"][0] for shift in values["shifts"]}
        return (
            "".join(letters.get(d, ".") for d in ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]),
        )


def both(a, b):
    return "".join(x if x != "." else y for x, y in zip(a, b, strict=True))


def days(week):
    return week[:3], week[3:]


class School:
    """Two days of three periods. A has Maths in the Big room and a double of Science; B has Art
    from the Maths teacher, in the Big room (`R`) or the Small one (`r`), where A does not fit."""

    rows = (
        "days;;;Mon to Tue",
        "period;;P1;;09:00-10:00",
        "period;;P2;;10:00-11:00",
        "period;;P3;;11:00-11:30",
        "class;A;;;;;30",
        "class;B;;;;;20",
        "teacher;Ash",
        "teacher;Birch",
        "room;;;;;Big;30",
        "room;;;;;Small;20",
        "lesson;A, Ash;Maths;;;any;2",
        "lesson;A, Birch;Science;;;Big;1 double",
        "lesson;B, Ash;Art;;;Big, Small;1 to 2",
    )
    rules = (
        (
            "limit;A;each;;;;at most 1 lesson per day",
            lambda a, b: sum(d.count("M") == 2 for d in days(a)),
        ),
        (
            "limit;A;;;;;at most 2 periods per day",
            lambda a, b: sum(worked(d) == 3 for d in days(a)),
        ),
        (
            "limit;Ash;;;;;at most 1 day",
            lambda a, b: all(map(worked, days(both(b, a.replace("S", "."))))),
        ),
        (
            "limit;classes;;;;;at most 0 gaps per day",
            lambda a, b: times(r"\w\.\w", *days(a), *days(b)),
        ),
        (
            "limit;B;;;;;at least 1:30 hours",
            lambda a, b: np.ceil(off_by(worked(b) - worked(b[2::3]) / 2, 1.5)),
        ),
        ("limit;B;;;;Big;at least 1 lesson", lambda a, b: "R" not in b),
        ("need;;;Mon;P1 to P2;;at most 1", lambda a, b: sum(a[n] != "." != b[n] for n in (0, 1))),
        ("never;;;Tue;;Big;", lambda a, b: a[3:].count("M") + ("S" in a[3:]) + b[3:].count("R")),
        ("never;;Maths;;10:30-12:00;;", lambda a, b: sum(d[1:].count("M") for d in days(a))),
        ("off;Birch;;Mon;P3;;", lambda a, b: a[2] == "S"),
        ("never;A;Science then Maths;;;;", lambda a, b: times("SM", *days(a))),
        ("always;B;;Mon;P1, P2;;", lambda a, b: b[:2].count(".")),
        ("always;A;Science;Tue;;;", lambda a, b: "S" not in a[3:]),
        ("in a row;A;;;;;at most 2 periods", lambda a, b: times(r"\w{3}", *days(a))),
        (
            "in a row;B;;;;;at least 2 periods",
            lambda a, b: sum(runs(d, "Rr").count(1) for d in days(b)),
        ),
        ("in a row;B;;;;;at most 1 day", lambda a, b: all(map(worked, days(b)))),
        ("fair;teachers;;;;;within 1 period", lambda a, b: worked(b) - 1),
    )

    @staticmethod
    def all():
        a_weeks = [
            a for a in map("".join, product("MS.", repeat=6)) if a.count("M") == a.count("S") == 2
        ]
        b_weeks = [b for b in map("".join, product("Rr.", repeat=6)) if 1 <= worked(b) <= 2]
        for a, b in product(a_weeks, b_weeks):
            clashes = {x + y for x, y in zip(a, b, strict=True)} & {"MR", "Mr", "SR"}
            if times("SS", *days(a)) and not clashes:
                yield a, b

    @staticmethod
    def of(values):
        weeks = {"A": ["."] * 6, "B": ["."] * 6}
        for lesson in values["lessons"]:
            letter = {"Maths Big": "M", "Science Big": "S", "Art Big": "R", "Art Small": "r"}
            for period in lesson["periods"]:
                place = 3 * (lesson["day"] == "Tue") + int(period[1]) - 1
                weeks[lesson["who"][0]][place] = letter[f"{lesson['subject']} {lesson['room']}"]
        return tuple(map("".join, weeks.values()))


@cache
def misses(plan):
    """The place of each answer, and by how much it misses each rule."""
    answers = list(plan.all())
    table = np.array([[miss(*answer) for _, miss in plan.rules] for answer in answers], int)
    return {answer: place for place, answer in enumerate(answers)}, table


def model_of(plan, weights):
    rules = [f"{plan.rules[number][0]};{weight or ''}" for number, weight in weights.items()]
    return read(Source("plan.csv", "\n".join([HEADINGS, *plan.rows, *rules]).encode()))


EACH = [(plan, number) for plan in (Ward, Week, School) for number in range(len(plan.rules))]


@pytest.mark.parametrize(("plan", "number"), EACH, ids=[plan.rules[n][0] for plan, n in EACH])
def test_a_rule_allows_what_it_says_and_as_a_wish_costs_what_it_misses(plan, number):
    places, table = misses(plan)
    assert model_of(plan, {number: None}).count() == np.sum(table[:, number] == 0)
    model = model_of(plan, {number: 3})
    every = list(model.solutions())
    assert len(every) == len(places)
    for solution in random.Random(number).sample(every, 25):
        values = model.values(solution)
        assert sum(u["cost"] for u in values["unmet"]) == 3 * table[places[plan.of(values)], number]


@pytest.mark.parametrize("plan", [Ward, Week, School])
def test_mixed_rules_give_the_least_cost_or_a_minimal_conflict(plan):
    places, table = misses(plan)
    rng, statuses = random.Random(1), set()
    for _ in range(30):
        chosen = rng.sample(range(len(plan.rules)), rng.randint(4, 7))
        weights = {number: rng.choice([None, None, None, 1, 4]) for number in chosen}
        firm = [number for number in chosen if weights[number] is None]
        allowed = ~table[:, firm].any(axis=1)
        costs = table[:, chosen] @ [weight or 0 for weight in weights.values()]
        model = model_of(plan, weights)
        result = model.solve()
        statuses.add(result.status)
        assert bool(result) == allowed.any()
        if result:
            values = model.values(result)
            place = places[plan.of(values)]
            assert allowed[place]
            assert (result.objective or 0) == costs[place] == costs[allowed].min()
            assert len(result.violated) == len(values["unmet"])
            continue
        rows = [
            int(re.match(r"row (\d+)", name)[1]) - 2 - len(plan.rows) for name in model.explain()
        ]
        blamed = [chosen[row] for row in rows if row >= 0]
        assert table[:, blamed].any(axis=1).all()
        if plan is Ward:  # In the others, rows that the table takes for granted may conflict.
            for others in combinations(blamed, len(blamed) - 1):
                assert not table[:, list(others)].any(axis=1).all()
    assert statuses >= {"optimal", "unsatisfiable"}
