"""The `go` command, and the limits that it sets."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from prunus.games import Clock
from prunus.games.rules import Chess

_TIMES = "wtime", "btime"
_INCREMENTS = "winc", "binc"
_LIMITS = {*_TIMES, "movetime", "depth", "nodes", "mate"}
_NUMBERS = {*_LIMITS, *_INCREMENTS, "movestogo"}
_KEYWORDS = {*_NUMBERS, "searchmoves", "ponder", "infinite"}
_DEEPEST = 1000
_LEAST_SECONDS = 0.001


@dataclass
class Go:
    numbers: dict[str, int] = field(default_factory=dict)
    among: list[int] = field(default_factory=list)
    ponder: bool = False
    infinite: bool = False

    @property
    def mate(self) -> int | None:
        return max(self.numbers["mate"], 1) if "mate" in self.numbers else None

    @property
    def has_limit(self) -> bool:
        return not self.infinite and not _LIMITS.isdisjoint(self.numbers)

    def limits(self, player: int, overhead: float, waited: float) -> dict[str, Any]:
        """The arguments of `best_move`. The player's clock has run for `waited` seconds."""
        if not self.has_limit:
            return {"seconds": math.inf}
        numbers, limits = self.numbers, dict[str, Any]()
        if "movetime" in numbers:
            # A short time is not eaten up by the overhead.
            seconds = numbers["movetime"] / 1000
            limits["seconds"] = max(seconds - overhead, seconds / 2, _LEAST_SECONDS)
        if "nodes" in numbers:
            limits["nodes"] = max(numbers["nodes"], 1)
        if "depth" in numbers or self.mate:
            plies = 2 * self.mate - 1 if self.mate else _DEEPEST
            limits["depth"] = max(min(numbers.get("depth", plies), plies, _DEEPEST), 1)
        if _TIMES[player] in numbers:
            limits["clock"] = self._clock(player, overhead, waited)
        return limits

    def _clock(self, player: int, overhead: float, waited: float) -> Clock:
        remaining = self.numbers[_TIMES[player]] / 1000 - waited - overhead
        increment = max(self.numbers.get(_INCREMENTS[player], 0), 0) / 1000
        moves = max(self.numbers.get("movestogo", 0), 0) or None
        return Clock(max(remaining, _LEAST_SECONDS), increment, moves)


def read_go(words: list[str], game: Chess | None, complain: Callable[[object], None]) -> Go:
    """What cannot be read is reported and left out, since every `go` must get its move."""
    go, keyword = Go(ponder="ponder" in words, infinite="infinite" in words), ""
    for word in words:
        if word in _KEYWORDS:
            keyword = word
        elif keyword in _NUMBERS:
            if whole := re.fullmatch(r"([-+]?[0-9]{1,20})(\.[0-9]*)?", word):
                go.numbers[keyword] = int(whole[1])
            else:
                complain(f"{keyword} takes a number, not {word!r}")
            keyword = ""
        elif keyword == "searchmoves" and game is not None:
            try:
                go.among.append(game.read_move(word))
            except ValueError as error:
                complain(error)
    go.among = list(dict.fromkeys(go.among))
    return go
