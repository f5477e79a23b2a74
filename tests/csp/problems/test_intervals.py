"""Intervals as users declare them. The harness checks their constraints by brute force."""

import pandas as pd
import pytest

from prunus.csp import (
    Calendar,
    Model,
    ModelError,
    alternative,
    cumulative,
    maximum,
    no_overlap,
    no_overlap_2d,
)


def times(model, task):
    return sorted((s[task.start], s[task.duration], s[task.end]) for s in model.solutions())


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"start": range(2), "duration": 3}, [(0, 3, 3), (1, 3, 4)]),
        ({"end": [5, 9], "duration": 3}, [(2, 3, 5), (6, 3, 9)]),
        ({"start": range(4), "end": 2}, [(0, 2, 2), (1, 1, 2), (2, 0, 2)]),
        ({"start": range(9), "duration": [1, 4], "end": 5}, [(1, 4, 5), (4, 1, 5)]),
        ({"start": 7, "end": 3}, []),
        ({"start": 1, "duration": {"saw": 2, "laser": 1}}, [(1, 1, 2), (1, 2, 3)]),
        (
            {"start": range(5), "duration": 2, "calendar": Calendar([(2, 4)])},
            [(0, 2, 2), (4, 2, 6)],
        ),
        (
            {"start": range(5), "duration": 2, "calendar": Calendar([(2, 4)], pauses=True)},
            [(0, 2, 2), (1, 2, 5), (4, 2, 6)],
        ),
        (
            {"end": range(3, 6), "duration": 2, "calendar": Calendar([(2, 4)], pauses=True)},
            [(1, 2, 5)],
        ),
        (
            {
                "start": 1,
                "duration": {"saw": 2, "laser": 3, "axe": 4},
                "calendar": {"saw": Calendar([(2, 4)], pauses=True), "axe": Calendar([(3, 4)])},
            },
            [(1, 2, 5), (1, 3, 4)],
        ),
    ],
)
def test_any_two_parts_give_the_third(given, expected):
    m = Model()
    assert times(m, m.interval("cut", **given)) == expected


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"duration": 3}, "give two of"),
        ({"start": range(5), "duration": -1}, "may not be negative"),
        ({"start": range(5), "duration": {"saw": -1}}, "may not be negative"),
        ({"start": range(5), "duration": {}}, "no value"),
        ({"start": range(5), "duration": 1.5}, "integer"),
        ({"start": range(5), "duration": 1, "optional": "yes"}, "condition"),
        ({"start": range(5), "duration": 1, "calendar": [(1, 2)]}, r"Calendar\("),
    ],
)
def test_a_mistake_is_named_and_declares_nothing(given, message):
    m = Model()
    with pytest.raises((ModelError, TypeError), match=f"'cut'.*{message}"):
        m.interval("cut", **given)
    assert not m.variables


def test_a_precedence_without_a_condition_lets_a_task_be_absent():
    m = Model()
    first = m.interval("first", start=range(9), duration=3)
    second = m.interval("second", start=range(9), duration=2, optional=True)
    m.require([first.end <= second.start, ~second.present])
    assert m.solve()


def test_a_choice_of_machines_is_short_for_alternatives():
    durations = [{"saw": 4, "laser": 2}, {"laser": 3}, {"saw": 3, "laser": 2}]
    short, long = Model(), Model()
    tasks = [short.interval(f"t{n}", start=range(9), duration=d) for n, d in enumerate(durations)]
    short.require(no_overlap(task.on(x) for task in tasks) for x in ("saw", "laser"))
    short.minimize(maximum(task.end for task in tasks))
    on, ends = {"saw": [], "laser": []}, []
    for n, own in enumerate(durations):
        for x, d in own.items():
            on[x].append(long.interval(f"{n}{x}", start=range(9), duration=d, optional=True))
        task = long.interval(f"t{n}", start=range(9), end=range(13))
        long.require(alternative(task, [on[x][-1] for x in own]))
        ends.append(task.end)
    long.require(map(no_overlap, on.values()))
    long.minimize(maximum(ends))
    result = short.solve()
    assert result.objective == long.solve().objective == 5
    assert result[tasks[1].option] == "laser"
    assert short.count() == long.count(over=[x for x in long.variables if x.name[0] == "t"])


def test_tables_go_by_label():
    m = Model()
    tasks = [m.interval(name, start=range(30), duration=1) for name in "abc"]
    setups = pd.DataFrame([[0, 9, 9], [0, 0, 9], [9, 1, 0]], index=[*"cba"], columns=[*"cba"])
    m.require(no_overlap(tasks, setups=setups))
    m.require(cumulative(tasks, {"c": 1, "b": 2, "a": 3}, capacity=3))
    m.minimize(maximum(task.end for task in tasks))
    assert m.solve()[[task.start for task in tasks]] == [0, 2, 3]
    with pytest.raises(ModelError, match="labelled 'a'"):
        no_overlap(tasks, setups=setups.iloc[:2])


def test_misuse_says_what_to_write():
    m = Model()
    tasks = [m.interval(name, start=range(2), duration=2) for name in "ab"]
    for call, message in [
        (lambda: no_overlap(tasks, 2), r"no_overlap\(intervals\)"),
        (lambda: no_overlap([task.start for task in tasks]), "starts and durations"),
        (lambda: no_overlap(tasks, setups=[[0, 1]]), "2 by 2"),
        (lambda: no_overlap(tasks, setups=[[0, -1], [0, 0]]), "negative"),
        (lambda: cumulative(tasks, 2), "demands, capacity"),
        (lambda: tasks[0].on("saw"), "has no options"),
        (lambda: Calendar([(17, 8)]), "do not wrap"),
    ]:
        with pytest.raises((ModelError, TypeError), match=message):
            call()
    m.require(no_overlap(tasks))
    assert m.explain() == ["no_overlap([a, b])"]


def test_an_absent_interval_counts_once_unless_something_reads_it():
    m = Model()
    a, b = (m.interval(name, start=range(4), duration=[1, 2], optional=True) for name in "ab")
    m.require([no_overlap([a, b]), (a.present & b.present).implies(a.start <= b.start)])
    both = sum(s + d <= t for s in range(4) for d in (1, 2) for t in range(4)) * 2
    assert m.count() == len(list(m.solutions())) == 1 + 8 + 8 + both
    assert len({tuple(s[[a, b]]) for s in m.solutions()}) == m.count()
    m.require([~a.present, ~b.present, a.start != 0])
    assert m.count() == 3


def test_a_result_places_intervals():
    m = Model()
    cut = m.interval("cut", start=3, duration={"saw": 4, "laser": 2})
    m.minimize(cut.end)
    assert m.solve()[[cut, cut.on("saw"), cut.on("axe")]] == [(3, 5, 2, "laser"), None, None]


def test_optional_rectangles():
    m = Model()
    xs = [m.interval(f"x{n}", start=range(2), duration=2, optional=True) for n in range(3)]
    ys = [m.interval(f"y{n}", start=range(2), duration=1) for n in range(3)]
    m.require(no_overlap_2d(xs, ys))
    m.maximize(sum(x.present for x in xs))
    assert m.solve().objective == 2


def test_edge_finding_on_hundreds_of_tasks():
    """All but the last fill the time up to 600, which no pair of them shows."""
    m = Model()
    tasks = [m.interval(f"t{n}", start=range(599), duration=2) for n in range(300)]
    extra = m.interval("extra", start=range(590), duration=1, optional=True)
    late = m.interval("late", start=range(700), duration=5)
    m.require(no_overlap([*tasks, extra, late]))
    m.minimize(late.start - 1000 * extra.present)
    result = m.solve()
    assert (result.status, result.objective, result[extra]) == ("optimal", 600, None)
