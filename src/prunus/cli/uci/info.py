"""Results as `info` and `bestmove` lines."""

from __future__ import annotations

from prunus.cli.uci.lines import Voice
from prunus.games import Result
from prunus.games.rules import Chess

_MOST_CENTIPAWNS = 30_000


class Reporter:
    """Tells the GUI about the searches of one position."""

    def __init__(self, game: Chess, voice: Voice) -> None:
        self._game, self._voice = game, voice
        self._told: object = None

    def show(self, result: Result) -> None:
        """Give the lines if they have changed, or else only the effort."""
        if not result.depth:
            return
        lines = (result, *result.alternatives)
        news = [(line.depth, self._score(line), self._moves(line)) for line in lines]
        if news == self._told:
            self._voice.say(f"info {_effort(result)}")
            return
        self._told = news
        self._voice.say(
            *(
                f"info depth {depth} multipv {rank} score {score} {_effort(result)} pv {moves}"
                for rank, (depth, score, moves) in enumerate(news, 1)
            )
        )

    def mate_in(self, result: Result) -> int | None:
        """In how many moves the mover mates, or if it is negative, is mated."""
        if result.ends_in is None:
            return None
        moves = (result.ends_in + 1) // 2
        return moves if self._for_mover(result) > 0 else -moves

    def _for_mover(self, result: Result) -> float:
        assert not isinstance(result.value, tuple)
        return -result.value if self._game.player else result.value

    def _score(self, result: Result) -> str:
        if (moves := self.mate_in(result)) is not None:
            return f"mate {moves}"
        value = min(max(self._for_mover(result), -_MOST_CENTIPAWNS), _MOST_CENTIPAWNS)
        return f"cp {round(value)}"

    def _moves(self, result: Result) -> str:
        return " ".join(map(self._game.notation, result.line))


def _effort(result: Result) -> str:
    speed = round(result.nodes / max(result.seconds, 0.001))
    return f"nodes {result.nodes} nps {speed} time {round(1000 * result.seconds)}"


def best_move(line: list[str]) -> str:
    return "bestmove " + (" ponder ".join(line[:2]) or "0000")
