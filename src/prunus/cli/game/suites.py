"""Scoring answers against those that a test suite lists."""

from __future__ import annotations

from dataclasses import dataclass

from prunus.games import Game, Result, wording
from prunus.games.records import Expected


@dataclass
class Tally:
    label: str
    right: int = 0
    total: int = 0

    def count(self, is_right: bool) -> bool:
        self.right, self.total = self.right + is_right, self.total + 1
        return is_right

    def show(self) -> None:
        """With `--json`, what is printed goes to standard error."""
        if self.total:
            print(f"{self.label} {self.right} of {self.total} ({self.right / self.total:.1%})")


def wanted(game: Game, expected: Expected) -> str:
    """What a search must find, in words. Empty if the suite does not say."""
    best, avoid = (
        " or ".join(wording.spoken(game, move) for move in moves)
        for moves in (expected.best, expected.avoid)
    )
    demands = [f"best is {best}"] * bool(best) + [f"avoid {avoid}"] * bool(avoid)
    if expected.mate is not None:
        demands.append(f"{'mate' if expected.mate > 0 else 'mated'} in {abs(expected.mate)}")
    if expected.value is not None:
        demands.append(f"value {expected.value}")
    return ", ".join(demands)


def is_solved(game: Game, expected: Expected, result: Result) -> bool:
    """An estimate need not match the listed value, but a proof must."""
    return (
        (not expected.best or result.move in expected.best)
        and result.move not in expected.avoid
        and (expected.mate is None or _sees_mate(game, expected.mate, result))
        and (expected.value is None or not result.proven or result.value == expected.value)
    )


def _sees_mate(game: Game, moves: int, result: Result) -> bool:
    if isinstance(result.value, tuple) or not result.value:
        return False
    mover_wins = (result.value > 0) == (game.player == 0)
    longest = 2 * moves - 1 if moves > 0 else -2 * moves
    # `solve` proves a win without finding its length.
    in_time = result.proven if result.ends_in is None else result.ends_in <= longest
    return in_time and mover_wins == (moves > 0)
