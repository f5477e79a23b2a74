"""Time controls."""

from __future__ import annotations

import re
from dataclasses import replace

from prunus.games.clock import Clock

_SECONDS = r"(\d{1,9}\.?\d*|\.\d+)"
_CONTROL = re.compile(rf"(?:([1-9]\d{{0,8}})/)?{_SECONDS}(?:\+{_SECONDS})?", re.ASCII)


def read_clock(text: str) -> Clock:
    """Read `[MOVES/]SECONDS[+INCREMENT]`, the form of PGN's TimeControl tag."""
    parts = _CONTROL.fullmatch("".join(text.split()))
    if not parts or not float(parts[2]):
        raise ValueError(
            f"a clock is [MOVES/]SECONDS[+INCREMENT], such as 5+0.05 or 40/60, not {text!r}"
        )
    return Clock(float(parts[2]), float(parts[3] or 0), int(parts[1]) if parts[1] else None)


def write_clock(clock: Clock) -> str:
    period = f"{clock.moves}/" if clock.moves else ""
    return f"{period}{clock.remaining:g}" + (f"+{clock.increment:g}" if clock.increment else "")


def after_move(clock: Clock, seconds: float, control: Clock) -> Clock:
    """The clock after a move that was made in time. `control` is how it began."""
    remaining = clock.remaining - seconds + clock.increment
    if clock.moves == 1:
        return replace(control, remaining=remaining + control.remaining)
    return replace(clock, remaining=remaining, moves=clock.moves and clock.moves - 1)
