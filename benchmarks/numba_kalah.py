"""A search written by hand in Numba, for Kalah with six houses and nothing else.

It has what a careful author would give it: iterative deepening, a table of fixed size with the best
move first, fail-soft alpha-beta, and no checks. A node is one sowing, as in Prunus.
"""

import numpy as np
from numba import njit

HOUSES, PITS, SOUTH, NORTH = 6, 14, 6, 13
LOWER, UPPER, INFINITY = 1, 2, 1000


@njit(inline="always")
def sow(board, player, pit):
    """Return who moves next."""
    store, skipped = (NORTH, SOUTH) if player else (SOUTH, NORTH)
    seeds, board[pit] = board[pit], 0
    while seeds:
        pit = pit + 1 if pit < NORTH else 0
        if pit != skipped:
            board[pit] += 1
            seeds -= 1
    if pit == store:
        return player
    if store - HOUSES <= pit < store and board[pit] == 1:
        board[store] += board[2 * HOUSES - pit] + 1
        board[pit] = board[2 * HOUSES - pit] = 0
    return 1 - player


@njit(inline="always")
def key_of(words, ply, player):
    key = (words[ply, 0] * 0x2545F4914F6CDD1D ^ words[ply, 1]) * 0x1B03738712FAD5C9 + player
    return key ^ key >> 32


@njit("i8(i1[:, ::1], i8[:, ::1], i8, i8, i8, i8, i8, i8[::1], i8[:, ::1])", _nrt=False)
def search(boards, words, ply, player, depth, alpha, beta, nodes, table):
    board, south, north = boards[ply], 0, 0
    for house in range(HOUSES):
        south += board[house]
        north += board[SOUTH + 1 + house]
    lead = board[SOUTH] - board[NORTH]
    if south == 0 or north == 0:
        return (lead + south - north) * (1 - 2 * player)
    if depth == 0:
        return lead * (1 - 2 * player)

    key, first, slot = key_of(words, ply, player), -1, 0
    if len(table):
        slot = key & len(table) - 1
        if table[slot, 0] == key:
            facts = table[slot, 1]
            score, bound, first = facts >> 24, facts >> 16 & 3, facts & 255
            is_enough = not (bound & LOWER and score < beta) and not (
                bound & UPPER and score > alpha
            )
            if facts >> 8 & 255 >= depth and is_enough and ply:
                return score

    best, chosen, start = -INFINITY, 0, player * (HOUSES + 1)
    for turn in range(HOUSES + 1):
        pit = start + HOUSES - turn if turn else first
        if pit < 0 or board[pit] == 0 or (turn and pit == first):
            continue
        words[ply + 1, 0], words[ply + 1, 1] = words[ply, 0], words[ply, 1]
        mover, floor = sow(boards[ply + 1], player, pit), max(alpha, best)
        nodes[0] += 1
        if mover == player:
            score = search(boards, words, ply + 1, mover, depth - 1, floor, beta, nodes, table)
        else:
            score = -search(boards, words, ply + 1, mover, depth - 1, -beta, -floor, nodes, table)
        if score > best:
            best, chosen = score, pit
            if best >= beta:
                break
    if len(table):
        bound = LOWER * (best >= beta) + UPPER * (best <= alpha)
        table[slot, 0], table[slot, 1] = key, best << 24 | bound << 16 | depth << 8 | chosen
    return best


def deepen(depth, entries):
    """Return the value of the start and the nodes. With no entries there is no table."""
    boards, nodes = np.zeros((depth + 1, 16), np.int8), np.zeros(1, np.int64)
    boards[0, :PITS] = ([4] * HOUSES + [0]) * 2
    table, words = np.zeros((entries, 2), np.int64), boards.view(np.int64)
    for reach in range(1, depth + 1):
        value = search(boards, words, 0, 0, reach, -INFINITY, INFINITY, nodes, table)
    return value, int(nodes[0])
