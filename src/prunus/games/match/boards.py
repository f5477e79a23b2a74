"""Playing several games at once.

Each board is a thread with its own two players. Compiled searches release the GIL and outside
programs are processes already, so threads fill the cores, and the rules compile only once.
"""

from __future__ import annotations

import contextlib
import queue
import sys
import threading
from collections.abc import Callable, Iterator, Sequence

from prunus.games.match.player import Entrant, Player
from prunus.games.match.referee import Fixture, Referee
from prunus.games.match.results import PlayedGame

_POLL = 0.05
_SWITCH_INTERVAL = 0.0002
"""A search needs the GIL after each depth. By default another board may keep it for 5 ms."""


class Boards:
    def __init__(
        self,
        entrants: Sequence[Entrant],
        fixtures: Iterator[Fixture],
        save: Callable[[PlayedGame], None],
    ) -> None:
        """`save` runs on the boards' threads, where Ctrl-C cannot cut it short, one at a time."""
        self._entrants, self._fixtures, self._save = entrants, fixtures, save
        self._lock, self._stopping = threading.Lock(), threading.Event()
        self._events: queue.SimpleQueue[BaseException | bool] = queue.SimpleQueue()
        self._players: list[Player] = []
        self._closed: list[threading.Event] = []

    def run(self, count: int, should_stop: Callable[[], bool]) -> None:
        """Play on `count` boards. `should_stop` runs in the calling thread after each game."""
        interval = sys.getswitchinterval()
        try:
            sys.setswitchinterval(min(interval, _SWITCH_INTERVAL))
            for _ in range(count):
                self._open_board()
            while count:
                event = self._next_event()
                if isinstance(event, BaseException):
                    raise event
                if not event:
                    count -= 1
                elif should_stop():
                    return
        finally:
            sys.setswitchinterval(interval)
            self._stop()

    def _open_board(self) -> None:
        players, closed = [entrant.player() for entrant in self._entrants], threading.Event()
        self._players += players
        threading.Thread(target=self._work, args=(players, closed), daemon=True).start()
        self._closed.append(closed)

    def _next_event(self) -> BaseException | bool:
        """An error, true for a finished game, or false for a board with nothing left to play."""
        while True:
            with contextlib.suppress(queue.Empty):  # An endless wait may not hear Ctrl-C.
                return self._events.get(timeout=_POLL)

    def _work(self, players: list[Player], closed: threading.Event) -> None:
        ending: BaseException | bool = False
        try:
            while fixture := self._next_fixture():
                game = Referee(fixture, players, self._stopping).play()
                with self._lock:
                    self._save(game)
                self._events.put(True)
        except BaseException as error:
            ending = error
        for player in players:
            player.close()
        closed.set()
        self._events.put(ending)

    def _next_fixture(self) -> Fixture | None:
        with self._lock:
            return None if self._stopping.is_set() else next(self._fixtures, None)

    def _stop(self) -> None:
        self._stopping.set()
        for closed in self._closed:
            while not closed.is_set():
                for player in self._players:  # Again and again, as a search may be about to begin.
                    player.abort()
                closed.wait(_POLL)
