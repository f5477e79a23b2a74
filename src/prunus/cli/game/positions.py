"""The positions that a command works on."""

from __future__ import annotations

import copy
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import typer

from prunus.cli.errors import BAD_INPUT, BadInput, report, user_frames
from prunus.cli.game.loading import find_class
from prunus.cli.lines import numbered_lines
from prunus.cli.settings import construct, read_settings
from prunus.games import Game


@dataclass(frozen=True)
class Start:
    game: Game
    text: str
    """The position as the user gave it. Empty for the start of the game."""


class Starts:
    """The game's start, the one of `--position`, or those of `--positions`."""

    def __init__(
        self, name: str, settings: list[str] | None, text: str | None, file: Path | None = None
    ) -> None:
        if text is not None and file is not None:
            raise BadInput("give --position or --positions, not both")
        self.file, self.text = file, text or ""
        self._class = find_class(name)
        self._arguments = read_settings(self._class, settings or [])

    def only(self) -> Game:
        game = self._new()
        if self.text.strip():
            _set_up(game, self.text, f"--position {self.text!r}: ")
        return game

    def __iter__(self) -> Iterator[Start]:
        """Yield each good position. Bad lines are reported, and end the command with status 2."""
        if self.file is None:
            yield Start(self.only(), self.text)
            return
        lines = numbered_lines(self.file)
        source = "standard input" if str(self.file) == "-" else self.file
        if not lines:
            raise BadInput(f"{source} has no positions")
        all_good = True
        for number, text in lines:
            game = self._new()
            try:
                _set_up(game, text)
            except Exception as error:
                report(error, f"{source}, line {number}")
                all_good = False
            else:
                yield Start(game, text)
        if not all_good:
            raise typer.Exit(BAD_INPUT)

    def _new(self) -> Game:
        # A game may keep, and play on, a list that it was given.
        return construct(self._class, copy.deepcopy(self._arguments))


def _set_up(game: Game, text: str, prefix: str = "") -> None:
    try:
        game.setup(text)
    except ValueError as error:
        frames = user_frames(error)
        if frames and frames[0].name != "setup":  # a failure in the rules, not a refusal
            raise
        raise BadInput(f"{prefix}{error}") from None
