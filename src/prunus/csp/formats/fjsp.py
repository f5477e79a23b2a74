"""Flexible job shops, in the layout of FJSPLIB.

The header has the numbers of jobs and machines, and may go on with the mean choice of a step. A job
is its number of steps, and for each a count and that many pairs of machine and duration.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain

from prunus.csp.formats.numbers import (
    Row,
    cells_of,
    lines_of_rows,
    require_at_most,
    require_count,
    require_machines,
    row_of,
)
from prunus.csp.formats.source import FormatError, Source
from prunus.csp.problems.scheduling import FlexibleJobShop

MAX_OPTIONS, MAX_MEBIBYTES = 200_000, 4
_STEPS_BY_CHANCE = 20

Job = list[dict[int, int]]

_MEAN = re.compile(r"[0-9]{1,9}([.,][0-9]*+)?")


def read(source: Source, horizon: int | None = None) -> FlexibleJobShop:
    return FlexibleJobShop(_jobs(source), horizon)


def is_flexible(source: Source) -> bool:
    """Whether it has a flexible shop's header or rows, and not by a plain shop's chance."""
    try:
        (_, header), *lines = lines_of_rows(source)
        if has_fractional_mean(header):
            return True
        steps = sum(map(len, _jobs(source)))
    except FormatError:
        return False
    is_paired = len(cells_of(header)) == 2 and not any(len(cells_of(x)) % 2 for _, x in lines)
    return steps > _STEPS_BY_CHANCE or not is_paired


def has_fractional_mean(header: str) -> bool:
    return re.fullmatch(r"\d++ \d++ \d++[.,]0*+[1-9]\d*+", " ".join(cells_of(header))) is not None


def _jobs(source: Source) -> list[Job]:
    source.require_size(MAX_MEBIBYTES)
    (first, header), *lines = lines_of_rows(source)
    cells = cells_of(header)
    if len(cells) not in (2, 3) or not all(map(_MEAN.fullmatch, cells[2:])):
        mean = "and may go on with the mean number of machines for a step"
        raise source.error(f"the first row must be the numbers of jobs and machines, {mean}", first)
    count, machines = row_of(source, ";".join(cells[:2]), first).numbers
    require_at_most(source, count, MAX_OPTIONS, "jobs", first)
    rows = [row_of(source, text, line) for line, text in lines]
    if len(rows) > count:
        rows = _unwrapped(rows, count) or rows
    require_count(source, rows, count, "jobs", first)
    jobs = {row.line: _job(source, row) for row in rows}
    used = {line: list(chain(*job)) for line, job in jobs.items()}
    require_at_most(source, sum(map(len, used.values())), MAX_OPTIONS, "choices of machine", first)
    require_machines(source, used, machines)
    return list(jobs.values())


def _steps(numbers: list[int]) -> Iterator[slice]:
    """Where the pairs of each step are, as far as the numbers go."""
    at = 1
    for _ in range(numbers[0]):
        end = at + 1 + 2 * (numbers[at] if at < len(numbers) else 0)
        yield slice(at + 1, end)
        if (at := end) > len(numbers):
            break


def _length(numbers: list[int]) -> int:
    """How many a job that begins so has, or else more than there are."""
    return max((step.stop for step in _steps(numbers)), default=1)


def is_job(numbers: list[int]) -> bool:
    steps = _steps(numbers)
    return 1 < _length(numbers) == len(numbers) and all(step.start < step.stop for step in steps)


def _unwrapped(rows: list[Row], count: int) -> list[Row] | None:
    """Long jobs may go on over several lines, if each job then ends with a line."""
    jobs: list[Row] = []
    for row in rows:
        if jobs and _length(jobs[-1].numbers) > len(jobs[-1].numbers):
            jobs[-1].numbers.extend(row.numbers)
        else:
            jobs.append(Row(row.line, row.numbers.copy(), []))
    return jobs if len(jobs) == count else None


def _job(source: Source, row: Row) -> Job:
    numbers, job = row.numbers, []
    for place, pairs in enumerate(_steps(numbers), 1):
        if pairs.stop > len(numbers):
            message = f"the job announces {numbers[0]:,} steps, but breaks off in step {place:,}"
            raise source.error(message, row.line)
        if not (own := numbers[pairs]):
            raise source.error(f"step {place:,} of the job has no machine", row.line)
        # Of a machine that is listed twice, the longer duration is never needed.
        durations: dict[int, int] = {}
        for machine, duration in zip(own[::2], own[1::2], strict=True):
            durations[machine] = min(duration, durations.get(machine, duration))
        job.append(durations)
    if _length(numbers) < len(numbers):
        raise source.error(f"the job goes on after its {numbers[0]:,} steps", row.line)
    return job
