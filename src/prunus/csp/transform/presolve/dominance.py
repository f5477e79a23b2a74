"""Rows that others make needless, and values that others are at least as good as."""

from __future__ import annotations

import numpy as np

from prunus.csp.engine.cdcl.domains import is_bound, variable_of
from prunus.csp.engine.columns import ROW, Columns, Row, Store, span_of
from prunus.csp.model.domain import Integers
from prunus.csp.transform.presolve.normalisation import drop
from prunus.native.memory import address_of
from prunus.native.primitives import shift_right
from prunus.native.structs import Pair, Pointer, inline

_MIXER = 0x2545F4914F6CDD1D


def drop_duplicates(columns: Columns) -> int:
    slots = 2 << (len(columns.rows) // ROW).bit_length()
    table, weights = np.zeros((slots, 2), np.int64), np.zeros(len(columns.lows), np.int64)
    return columns.run(keep_tightest, address_of(table), slots - 1, address_of(weights))


def keep_tightest(s: Store, table: Pointer[Pair], mask: int, weights: Pointer[int]) -> int:
    """Of rows with the same terms and condition. A slot has a hash, and a row's number plus 1."""
    dropped = 0
    for number in range(s.row_count):
        row = s.rows[number]
        key = _mixed(row.condition[0], row.condition[1])
        for place in range(row.start, row.start + row.size):
            key += _mixed(~s.terms[place].side, s.terms[place].coefficient)
        slot = key & mask
        while table[slot][1]:
            if table[slot][0] == key and _are_alike(s, row, s.rows[table[slot][1] - 1], weights):
                break
            slot = slot + 1 & mask
        if table[slot][1] == 0:
            table[slot] = key, number + 1
            continue
        first = s.rows[table[slot][1] - 1]
        if row.bound < first.bound:
            first.bound, first.origin = row.bound, row.origin
        drop(row)
        dropped += 1
    return dropped


@inline
def _mixed(a: int, b: int) -> int:
    word = (a * _MIXER + b) * _MIXER
    word = (word ^ shift_right(word, 32)) * _MIXER
    return word ^ shift_right(word, 29)


@inline
def _are_alike(s: Store, a: Row, b: Row, weights: Pointer[int]) -> bool:
    """`weights` is zero for every side, before and after."""
    alike = a.size == b.size and a.condition == b.condition
    for place in range(a.start, a.start + a.size):
        weights[s.terms[place].side] = s.terms[place].coefficient
    for place in range(b.start, b.start + b.size):
        alike &= weights[s.terms[place].side] == s.terms[place].coefficient
    for place in range(a.start, a.start + a.size):
        weights[s.terms[place].side] = 0
    return alike


def fix_dually(columns: Columns, locked: Integers) -> int:
    """`locked` says by side whether something besides rows and clauses may suffer as it rises."""
    locks = locked.copy()
    return columns.run(fix_unlocked, address_of(locks))


def fix_unlocked(s: Store, locks: Pointer[int]) -> int:
    """Where one side of a variable can rise and do no harm, put it at its highest.

    That turns any solution into one that costs no more, and changes no other variable.
    """
    for number in range(s.row_count):
        locks[s.rows[number].condition[0]] = 1
    for place in range(s.term_count):
        locks[s.terms[place].side] = 1
    for place in range(s.literal_count):
        head = s.literals[place][0]
        if is_bound(head):
            locks[head ^ 1] = 1
        else:
            locks[2 * variable_of(head)] = locks[2 * variable_of(head) + 1] = 1
    fixed = 0
    for turn in range(s.side_count):
        side = turn ^ 1  # What is free both ways takes its least value.
        if not locks[side] and span_of(s, side):
            s.lows[side] = -s.lows[side ^ 1]
            fixed += 1
    return fixed
