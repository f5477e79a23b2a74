"""The Go Text Protocol, version 2. Each command is a method whose name starts with `do_`."""

from __future__ import annotations

import inspect
import math
import re
import time
from collections.abc import Iterable, Iterator

from prunus import __version__
from prunus.cli.gtp.clocks import TimeLeft
from prunus.cli.gtp.player import Player
from prunus.cli.gtp.record import Record
from prunus.games.rules.go.board import LARGEST
from prunus.games.rules.go.text import result

_COLOURS = {"b": 0, "black": 0, "w": 1, "white": 1}
_CONTROLS = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_PREFIX = "do_"


class Conversation:
    def __init__(self, player: Player) -> None:
        self._player, self._record = player, Record()
        self._settings: tuple[float, int, float] | None = None
        self._clocks: dict[int, TimeLeft] = {}

    def answers(self, lines: Iterable[str]) -> Iterator[str]:
        for line in lines:
            if not (words := _CONTROLS.sub("", line).partition("#")[0].split()):
                continue
            number = words.pop(0) if words[0].isascii() and words[0].isdigit() else ""
            try:
                yield f"={number} {self._obey(*words)}"
            except ValueError as error:
                yield f"?{number} {error}"
            if words == ["quit"]:
                return

    def _obey(self, name: str = "", *arguments: str) -> str:
        if (command := getattr(self, _PREFIX + name, None)) is None:
            raise ValueError("unknown command")
        wanted = list(inspect.signature(command).parameters)
        if len(arguments) != len(wanted):
            raise ValueError(f"syntax error: give {' '.join([name, *map(str.upper, wanted)])}")
        return command(*arguments) or ""

    def do_protocol_version(self) -> str:
        return "2"

    def do_name(self) -> str:
        return "Prunus"

    def do_version(self) -> str:
        return __version__

    def do_known_command(self, name: str) -> str:
        return "true" if hasattr(self, _PREFIX + name) else "false"

    def do_list_commands(self) -> str:
        names = [name for name in vars(Conversation) if name.startswith(_PREFIX)]
        return "\n".join(name.removeprefix(_PREFIX) for name in names)

    def do_quit(self) -> None:
        """`answers` ends after it."""

    def do_boardsize(self, size: str) -> None:
        if _number(size) not in range(2, LARGEST + 1):
            raise ValueError("unacceptable size")
        self._record = Record(int(_number(size)), self._record.komi)

    def do_clear_board(self) -> None:
        self._record.moves.clear()
        self._reset_clocks()
        self._prepare()

    def do_komi(self, komi: str) -> None:
        self._record.komi = _number(komi)
        self._prepare()

    def _prepare(self) -> None:
        """Compile before the clock runs."""
        self._player.prepare(self._record.position())

    def do_play(self, colour: str, vertex: str) -> None:
        self._record.play(_colour(colour), vertex)

    def do_genmove(self, colour: str) -> str:
        start, mover = time.perf_counter(), _colour(colour)
        game, clock = self._record.position(mover), self._clocks.get(mover)
        move = self._player.choose(game, clock.allowance() if clock else None)
        self._record.moves.append((mover, move))
        if clock:
            clock.spend(time.perf_counter() - start)
        return game.notation(move)

    def do_undo(self) -> None:
        if not self._record.moves:
            raise ValueError("cannot undo")
        self._record.moves.pop()

    def do_time_settings(self, main_time: str, byo_yomi_time: str, byo_yomi_stones: str) -> None:
        main, period, stones = _count(main_time), _count(byo_yomi_time), _count(byo_yomi_stones)
        is_unlimited = (period > 0 and stones == 0) or main == period == 0
        self._settings = None if is_unlimited else (period, int(stones) if period else 0, main)
        self._reset_clocks()

    def _reset_clocks(self) -> None:
        settings = self._settings
        self._clocks = {colour: TimeLeft(*settings) for colour in (0, 1)} if settings else {}

    def do_time_left(self, colour: str, seconds: str, stones: str) -> None:
        period, period_stones, _ = self._settings or (0, 0, 0)
        left = TimeLeft(period, period_stones, _count(seconds), int(_count(stones)))
        self._clocks[_colour(colour)] = left

    def do_final_score(self) -> str:
        return result(self._record.position())

    def do_showboard(self) -> str:
        return f"\n{self._record.position().picture()}"


def _colour(word: str) -> int:
    if word.lower() not in _COLOURS:
        raise ValueError(f"syntax error: {word!r} is not black or white")
    return _COLOURS[word.lower()]


def _number(word: str) -> float:
    try:
        if math.isfinite(number := float(word)):
            return number
    except ValueError:
        pass
    raise ValueError(f"syntax error: {word!r} is not a number")


def _count(word: str) -> float:
    """Controllers send negative times when the flag has fallen."""
    return max(_number(word), 0)
