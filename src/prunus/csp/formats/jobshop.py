"""Job shops, in the layout of the OR-Library or that of Taillard."""

from __future__ import annotations

import re
from collections.abc import Sequence

from prunus.csp.formats.fjsp import has_fractional_mean, is_job
from prunus.csp.formats.numbers import (
    Row,
    lines_of_rows,
    require_at_most,
    require_count,
    require_machines,
    row_of,
    rows_of,
    without_comment,
)
from prunus.csp.formats.source import Source
from prunus.csp.problems import JobShop

MAX_STEPS, MAX_MEBIBYTES = 100_000, 4

Steps = list[tuple[int, int]]
Jobs = dict[int, Steps]
"""By the lines that give their machines."""

_EMPTY_CELL = "a machine or a duration has an empty cell; fill it in, or empty the whole pair"
_FLEXIBLE = "this reads as a flexible job shop, with a choice of machines: give --format fjsp"
_OTHER_SHOPS = re.compile(r'(?im)^[ \t"]*+processing times[ \t,;:"]*+$')


def read(source: Source, horizon: int | None = None) -> JobShop:
    source.require_size(MAX_MEBIBYTES)
    if _OTHER_SHOPS.search(source.text):
        raise source.error(
            '"processing times" heads Taillard\'s flow shops and open shops, which are not '
            "supported; the tables of a job shop are headed Times and Machines"
        )
    headings = {without_comment(text).strip(' \t,;:"').lower(): at for at, text in source.lines()}
    if "times" in headings:
        header, times, machines = _headed(source, headings["times"], headings.get("machines", 0))
        jobs = _from_tables(source, header, times, machines)
    else:
        line, text = lines_of_rows(source)[0]
        if has_fractional_mean(text):
            raise source.error(_FLEXIBLE, line)
        header, *rows = rows_of(source)
        if bare := _bare_tables(header, rows):
            jobs = _from_tables(source, header, *bare)
        else:
            jobs = _from_pairs(source, header, rows)
    require_at_most(source, sum(map(len, jobs.values())), MAX_STEPS, "steps", header.line)
    used = {line: [machine for machine, _ in steps] for line, steps in jobs.items()}
    require_machines(source, used, header.numbers[1])
    return JobShop(list(jobs.values()), horizon)


def _visits_each_once(route: Sequence[int], machines: int) -> bool:
    """As all jobs of the classic shops do. No slip leaves a file so regular."""
    return len(route) == len(set(route)) == machines and max(route) - min(route) < machines


def _require_header(source: Source, header: Row, rows: list[Row], has_seeds: bool) -> int:
    """Return the number of machines."""
    if len(header.numbers) < 2 or (len(header.numbers) > 2 and not has_seeds):
        raise source.error("the first row must be the numbers of jobs and machines", header.line)
    require_at_most(source, header.numbers[0], MAX_STEPS, "jobs", header.line)
    require_count(source, rows, header.numbers[0], "jobs", header.line)
    return header.numbers[1]


def _from_pairs(source: Source, header: Row, rows: list[Row]) -> Jobs:
    is_classic = len(header.numbers) == 2 and all(
        len(row.numbers) % 2 == 0 and _visits_each_once(row.numbers[::2], header.numbers[1])
        for row in rows
    )
    if not is_classic and rows and all(is_job(row.numbers) for row in rows):
        cure = "If it is a plain shop, give it as two tables under Times and Machines"
        raise source.error(f"{_FLEXIBLE}. {cure}", rows[0].line)
    machines = _require_header(source, header, rows, has_seeds=False)
    if not is_classic:
        _require_whole_pairs(source, rows)
        _refuse_lookalikes(source, rows, machines)
    return {row.line: list(zip(row.numbers[::2], row.numbers[1::2], strict=True)) for row in rows}


def _require_whole_pairs(source: Source, rows: list[Row]) -> None:
    """Two empty cells would shift the numbers between them, and still leave pairs."""
    for row in rows:
        pairs = zip(row.columns[::2], row.columns[1::2], strict=False)
        if any(second != first + 1 for first, second in pairs):
            raise source.error(_EMPTY_CELL, row.line)
        if len(row.numbers) % 2:
            message = "a job is pairs of machine and duration, and one is cut short"
            raise source.error(message, row.line)
    of_durations = {column for row in rows for column in row.columns[1::2]}
    for row in rows:
        if row.columns != list(range(len(row.columns))) and of_durations & {*row.columns[::2]}:
            raise source.error(_EMPTY_CELL, row.line)


def _refuse_lookalikes(source: Source, rows: list[Row], machines: int) -> None:
    *others, last = lengths = [len(row.numbers) for row in rows]
    if last < min(others, default=2 * machines) and source.breaks_off_at(rows[-1].line):
        raise source.cut_short("the last job has the fewest steps", rows[-1].line)
    if set(lengths) in ({2}, {machines}) and all(all(row.numbers[::2]) for row in rows):
        raise source.error(
            "these rows could be a table of times or a list of items; "
            "if they are pairs of machine and duration, count the machines from 0",
            rows[0].line,
        )


def _bare_tables(header: Row, rows: list[Row]) -> tuple[list[Row], list[Row]] | None:
    """Without headings, the table of machines is told by its rows."""
    if len(header.numbers) < 2 or len(rows) != 2 * header.numbers[0] or not rows:
        return None
    jobs, count = header.numbers[:2]
    if any(len(row.numbers) > count for row in rows):
        return None
    for times, machines in ((rows[:jobs], rows[jobs:]), (rows[jobs:], rows[:jobs])):
        if all(_visits_each_once(row.numbers, count) for row in machines):
            return times, machines
    return None


def _headed(source: Source, times_at: int, machines_at: int) -> tuple[Row, list[Row], list[Row]]:
    """The header, the times and the machines."""
    if machines_at < times_at:
        raise source.error("Times must be followed by a table of Machines", times_at)
    texts = enumerate(map(without_comment, source.text.split("\n")), 1)
    lines = [(line, text) for line, text in texts if re.search(r"\w", text)]
    above = [(line, text) for line, text in lines if line < times_at]
    if len(above) > 2 and any(text.strip().lower().startswith("times") for _, text in above):
        raise source.error("it holds several job shops; give each a file of its own", times_at)
    if not above:
        raise source.error("the numbers of jobs and machines must come before Times", times_at)
    times = [row_of(source, text, line) for line, text in lines if times_at < line < machines_at]
    machines = [row_of(source, text, line) for line, text in lines if line > machines_at]
    return row_of(source, above[-1][1], above[-1][0]), times, machines


def _from_tables(source: Source, header: Row, times: list[Row], machines: list[Row]) -> Jobs:
    """Taillard's header goes on with seeds and bounds."""
    count = _require_header(source, header, times, has_seeds=True)
    _require_header(source, header, machines, has_seeds=True)
    *others, last = regular = [_visits_each_once(row.numbers, count) for row in machines]
    jobs: Jobs = {}
    for route, durations, is_regular in zip(machines, times, regular, strict=True):
        has_gaps = not is_regular and route.columns != durations.columns
        if has_gaps or len(route.numbers) != len(durations.numbers):
            message = f"the tables of times and machines differ in shape: see line {durations.line}"
            raise source.error(message, route.line)
        jobs[route.line] = list(zip(route.numbers, durations.numbers, strict=True))
    if others and all(others) and not last and source.breaks_off_at(machines[-1].line):
        raise source.cut_short("the last job alone misses a machine", machines[-1].line)
    return jobs
