"""Switches for the search's techniques, for teaching, testing and measuring."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Options:
    """Which techniques a search uses. None of them changes a solved value.

    `table`, `sufficient_moves`, `quiescence` and `extensions` can change a value at fixed depth.
    """

    compile: bool = True
    """Compile the rules. Off, they run interpreted with no warning, so a debugger works."""

    deepening: bool = True
    """Search depth 1, 2, ... in turn. Off, go straight to `depth`, or to the end in `solve`."""

    table: bool = True
    """Remember positions in a transposition table."""

    pvs: bool = True
    """Try every move but the first with a null window (principal-variation search)."""

    lookahead: bool = True
    """Before a large search, see whether the table or the bounds show a move to cut at once."""

    killers: bool = True
    history: bool = True

    move_priority: bool = True
    """Order moves by the game's `move_priority`."""

    sufficient_moves: bool = True
    """Search only the game's `sufficient_moves`."""

    bounds: bool = True
    """Narrow windows by the game's `bounds`, at chance nodes too (Star1)."""

    star2: bool = True
    """At a chance node, first probe one reply to each event."""

    quiescence: bool = True
    """Follow the game's `noisy_moves` beyond the nominal depth."""

    extensions: bool = True
    """Charge no depth for a position with only one move."""
