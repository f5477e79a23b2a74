"""Curtois and Qu's format, and the rules of its rosters, in plain Python that shares no code with
Prunus. A roster maps each person to a shift's name, or "", for each day."""

from collections import defaultdict
from itertools import groupby, pairwise


def sections(path):
    """The rows of each section."""
    found = defaultdict(list)
    for line in map(str.strip, path.read_text().splitlines()):
        if line.startswith("SECTION_"):
            rows = found[line.removeprefix("SECTION_")]
        elif line and not line.startswith("#"):
            rows.append([int(x) if x.lstrip("-").isdecimal() else x for x in line.split(",")])
    return found


def is_allowed(instance, person, line):
    shifts = {name: (minutes, after.split("|")) for name, minutes, after in instance["SHIFTS"]}
    ((_, quotas, most, least, longest, shortest, rest, weekends),) = (
        row for row in instance["STAFF"] if row[0] == person
    )
    runs = [(works, len(list(run))) for works, run in groupby(line, bool)]
    leave = [day for who, *days in instance["DAYS_OFF"] if who == person for day in days]
    limits = (quota.split("=") for quota in quotas.split("|"))
    return (
        least <= sum(shifts[shift][0] for shift in line if shift) <= most
        and all(line.count(shift) <= int(limit) for shift, limit in limits)
        and not any(a and b and b in shifts[a][1] for a, b in pairwise(line))
        and all(length <= longest for works, length in runs if works)
        and all(length >= (shortest if works else rest) for works, length in runs[1:-1])
        and sum(any(line[day : day + 2]) for day in range(5, len(line), 7)) <= weekends
        and not any(line[day] for day in leave)
    )


def penalty(instance, roster):
    cost = sum(w for p, day, shift, w in instance["SHIFT_ON_REQUESTS"] if roster[p][day] != shift)
    cost += sum(w for p, day, shift, w in instance["SHIFT_OFF_REQUESTS"] if roster[p][day] == shift)
    for day, shift, wanted, under, over in instance["COVER"]:
        spare = sum(line[day] == shift for line in roster.values()) - wanted
        cost += over * spare if spare > 0 else -under * spare
    return cost


def checked_penalty(instance, roster):
    assert list(roster) == [row[0] for row in instance["STAFF"]]
    assert all(len(line) == instance["HORIZON"][0][0] for line in roster.values())
    assert all(is_allowed(instance, person, line) for person, line in roster.items())
    return penalty(instance, roster)
