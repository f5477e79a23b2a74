"""The violations of set-ups and of calendars: by how much tasks start too early, or end amiss."""

from __future__ import annotations

import numpy as np

from prunus.csp.engine.propagators.calendar import Breaks, end_of, first_fit
from prunus.csp.model.constraints.calendars import Worked
from prunus.csp.model.constraints.scheduling import Sequenced
from prunus.csp.search.local.builder import Builder, Term, Terms
from prunus.csp.search.local.records import (
    ABSORB,
    EVALUATE,
    MAX_VIOLATION,
    Network,
    Node,
    can_change,
    read,
    squash,
)
from prunus.csp.search.local.violations.registry import measures
from prunus.native.prng import random_below
from prunus.native.structs import Pointer, Struct, inline


class Line(Struct):
    """The operands are the starts, and then the durations."""

    count: int
    order: Pointer[int]  # by start, and then by number
    setups: Pointer[int]


@inline
def _sort(node: Node, line: Line) -> None:
    for place in range(1, line.count):
        task, hole = line.order[place], place
        key = node.operands[task].seen, task
        while hole and (node.operands[line.order[hole - 1]].seen, line.order[hole - 1]) > key:
            line.order[hole], hole = line.order[hole - 1], hole - 1
        line.order[hole] = task


def setups_kernel(network: Network, node: Node, request: int, slot: int) -> int:
    operands, line = node.operands, Line(node.state)
    if request == ABSORB:
        operands[slot].seen = read(operands[slot])
        return 0
    _sort(node, line)
    network.ticks += line.count >> 1
    last, total, clashes, culprit = -1, 0, 0, 0
    for place in range(line.count):
        task = line.order[place]
        if operands[line.count + task].seen == 0:
            continue
        if last >= 0:
            end = operands[last].seen + operands[line.count + last].seen
            early = end + line.setups[last * line.count + task] - operands[task].seen
            total, clashes = total + squash(max(early, 0)), clashes + (early > 0)
            if request != EVALUATE and early > 0 and random_below(network, clashes) == 0:
                culprit, network.wish = (
                    (task, early) if random_below(network, 2) else (last, -early)
                )
        last = task
    if request == EVALUATE:
        return min(total, MAX_VIOLATION)
    if can_change(operands[line.count + culprit]) and random_below(network, 3) == 0:
        network.wish = -operands[line.count + culprit].seen
        return line.count + culprit
    return culprit


@measures(Sequenced, setups_kernel)
def add_setups(builder: Builder, node: Sequenced, starts: Terms, durations: Terms) -> list[Term]:
    arena, count = builder.arena, len(starts)
    order, setups = arena.words(np.arange(count)), arena.words(node.setups)
    line = arena.record(Line, count=count, order=order, setups=setups)
    return [builder.add_kernel(setups_kernel, np.concatenate([starts, durations]), line)]


def calendar_kernel(network: Network, node: Node, request: int, slot: int) -> int:
    """The operands are the start, the duration, the length and the end."""
    if request == ABSORB:
        return 0
    operands, breaks = node.operands, Breaks(node.state)
    start, duration = read(operands[0]), read(operands[1])
    fit = first_fit(breaks, start, duration) if duration else start
    end = end_of(breaks, fit, duration) if duration else start
    delay, longer, later = fit - start, end - fit - read(operands[2]), end - read(operands[3])
    network.ticks += 3
    if request == EVALUATE:
        return squash(delay + abs(longer) + abs(later - delay))
    slot, network.wish = (0, delay) if delay else (2, longer) if longer else (3, later)
    if not can_change(operands[slot]) or random_below(network, 4) == 0:
        slot, network.wish = random_below(network, 2), 0
    return slot


@measures(Worked, calendar_kernel)
def add_calendar(builder: Builder, node: Worked, parts: Terms) -> list[Term]:
    arena, calendar = builder.arena, node.calendar
    spans = arena.words(calendar.spans)
    breaks = arena.record(Breaks, size=len(calendar.breaks), pauses=calendar.pauses, spans=spans)
    return [builder.add_kernel(calendar_kernel, parts, breaks)]
