"""The entry point of the search. It works until `search.deadline`, and can be called again."""

from __future__ import annotations

from prunus.csp.local.annealing import anneal
from prunus.csp.local.hill_climbing import climb
from prunus.csp.local.incumbent import aim, commit, save
from prunus.csp.local.min_conflicts import resolve_conflict
from prunus.csp.local.records import Search
from prunus.csp.local.start import place, set_up, shake
from prunus.native.structs import routine

MIN_CONFLICTS, HILL_CLIMBING, ANNEALING = range(3)
SETTING_UP, PLACING, SEARCHING, RESTARTING = range(4)


@routine
def _enter(search: Search, phase: int) -> None:
    search.phase, search.cursor = phase, 0
    search.network.placing = phase == PLACING
    if phase == SEARCHING:
        commit(search)


@routine
def _step(search: Search, ceiling: int) -> None:
    if search.phase == SETTING_UP:
        if set_up(search):
            _enter(search, PLACING if search.network.variable_count else SEARCHING)
    elif ceiling < search.ceiling:
        search.ceiling = ceiling
        aim(search)
    elif search.phase != SEARCHING:
        if place(search) if search.phase == PLACING else shake(search):
            _enter(search, SEARCHING)
    elif not search.network.variable_count:
        search.network.ticks = search.deadline
    elif search.method == MIN_CONFLICTS:
        resolve_conflict(search)
    elif search.method == ANNEALING:
        anneal(search)
    elif climb(search):
        save(search)
        _enter(search, RESTARTING)


def advance(search: Search, ceiling: int, until_found: int) -> int:
    """Look for solutions that cost at most `ceiling`, each better than the last."""
    while search.network.ticks < search.deadline and not (until_found and search.found):
        _step(search, ceiling)
    save(search)
    return 0
