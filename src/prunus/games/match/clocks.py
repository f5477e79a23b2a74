"""Time controls."""

from __future__ import annotations

from dataclasses import replace

from prunus.games.clock import Clock


def write_clock(clock: Clock) -> str:
    period = f"{clock.moves}/" if clock.moves else ""
    return f"{period}{clock.remaining:g}" + (f"+{clock.increment:g}" if clock.increment else "")


def after_move(clock: Clock, seconds: float, control: Clock) -> Clock:
    """The clock after a move that was made in time. `control` is how it began."""
    remaining = clock.remaining - seconds + clock.increment
    if clock.moves == 1:
        return replace(control, remaining=remaining + control.remaining)
    return replace(clock, remaining=remaining, moves=clock.moves and clock.moves - 1)
