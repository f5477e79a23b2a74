"""Switches for the search's techniques, for teaching, testing and measuring."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Options:
    """Which techniques a search uses. None of them changes a solved value.

    `table`, `sufficient_moves`, `quiescence`, the extensions and all that is `selective` can change
    a value at fixed depth.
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

    staging: bool = True
    """List the game's `quiet_moves` only after its noisy ones have been searched."""

    counter_moves: bool = True
    """Order moves by how they fared after the same earlier moves."""

    check_extensions: bool = False
    """Charge no depth on the best line for a check. Off, as it gains nothing in chess."""

    aspiration: bool = True
    """Search each depth first in a narrow window around the last value."""

    pacing: bool = True
    """With a `Clock`, think longer when in doubt. Off, each move gets an even share."""

    selective: bool = True
    """Off, none of the four below is used, and nothing within the depth is overlooked."""

    null_move: bool = True
    """Cut off where even one of the game's `null_moves` is good enough."""

    reductions: bool = True
    """Search late moves less deeply, unless they turn out well."""

    futility: bool = True
    """Near the horizon, skip what the estimate says cannot matter."""

    singular_extensions: bool = True
    """Charge no depth for a move that is clearly better than all the others."""
