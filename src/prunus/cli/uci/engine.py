"""The engine's state, and what each command does to it. No command waits for a search."""

from __future__ import annotations

from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self

from prunus.cli.uci.go import Go, read_go
from prunus.cli.uci.lines import Command, Voice
from prunus.cli.uci.options import CLEAR_HASH, Settings, read_option, with_option
from prunus.cli.uci.positions import Positions
from prunus.cli.uci.thought import Thought
from prunus.games import Options, Searcher
from prunus.games.rules import Chess


class Engine:
    def __init__(self, voice: Voice) -> None:
        self._voice, self._settings = voice, Settings()
        self._positions = Positions()
        self._game: Chess | None = Chess()
        self._searchers: dict[object, Searcher] = {}
        self._thinker = ThreadPoolExecutor(1)
        self._thoughts: dict[Thought, Future[None]] = {}

    def __enter__(self) -> Self:
        """Compile, and run a first search, so that no later one pays for anything."""
        for selective in (True, False):
            Searcher(options=Options(selective=selective)).best_move(Chess(), depth=2)
        return self

    def __exit__(self, *_: object) -> None:
        """Searches with a limit run to their end, so that commands can be piped in."""
        self._stop(only_endless=True)
        self._thinker.shutdown()

    def obey(self, command: Command) -> None:
        try:
            self._obey(command)
        except ValueError as error:
            self._voice.complain(error)

    def _obey(self, command: Command) -> None:
        match command.name:
            case "isready":
                self._voice.say("readyok")
            case "setoption":
                self._set_option(*read_option(command.words))
            case "ucinewgame":
                self._searchers.clear()
            case "position":
                self._game = None  # After a refusal, no move for an older position may be sent.
                self._game = self._positions.read(command.words)
            case "go":
                self._go(read_go(command.words, self._game, self._voice.complain), command.received)
            case "ponderhit":
                for thought in self._thoughts:
                    thought.hit(command.received)
            case "stop" | "quit":
                self._stop(only_endless=False)

    def _set_option(self, name: str, value: str) -> None:
        if name == CLEAR_HASH:
            self._searchers.clear()
        else:
            self._settings = with_option(self._settings, name, value)

    def _go(self, go: Go, received: float) -> None:
        """It waits its turn behind searches that will end by themselves."""
        self._stop(only_endless=True)
        self._thoughts = {old: job for old, job in self._thoughts.items() if not job.done()}
        thought = Thought(self._game, go, self._settings, received, self._voice)
        self._thoughts[thought] = self._thinker.submit(thought.run, self._searcher(go))

    def _searcher(self, go: Go) -> Searcher:
        """The last one, with its table, if it still fits. A search for mate must prune soundly."""
        threads, memory, selective = key = self._settings.threads, self._settings.hash, not go.mate
        if key not in self._searchers:
            options = Options(selective=selective)
            self._searchers = {key: Searcher(threads=threads, memory=memory, options=options)}
        return self._searchers[key]

    def _stop(self, *, only_endless: bool) -> None:
        for thought in self._thoughts:
            if thought.is_endless or not only_endless:
                thought.stop()
