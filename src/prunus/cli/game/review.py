"""Going through a recorded game, position by position."""

from __future__ import annotations

from collections import Counter
from typing import Any

from prunus.cli.game.engine import Engine
from prunus.cli.game.mistakes import Judge, Judgement
from prunus.cli.game.positions import Start, position_text
from prunus.cli.output import Output
from prunus.games import CHANCE, Game, Result, legal_moves, wording

_NAMING_TAGS = ("White", "Black", "Event", "Date", "Result")
_NAMES = {
    "??": ("blunder", "blunders"),
    "?": ("mistake", "mistakes"),
    "?!": ("inaccuracy", "inaccuracies"),
}
_NO_MOVE = {"played": None, "played_value": None, "mark": None, "loss": None}


def review(start: Start, output: Output, engine: Engine) -> None:
    """Give an answer for each position: before each move, and after the last."""
    record, game = start.record, start.record.start.copy()
    judge, marks = Judge(game, engine.paranoid), Counter[tuple[int, str | None]]()
    _tell(output, _heading(start))
    for ply, move in enumerate(record.moves):
        best = _complete(engine.best_move(game))
        played = _search_played(game, move, best, engine)
        judgement = Judgement() if played is best else judge(game, best, played)
        marks[game.player, judgement.mark] += 1
        verdict = {
            "played": game.notation(move),
            "played_value": played.value,
            "mark": judgement.mark,
            "loss": judgement.loss,
        }
        number = _move_number(record.start, game, ply)
        text = f"{number:>6} {_row(game, move, best, played, judgement)}"
        output.answer(_fields(start, game, ply, best) | verdict, _with_others(text, game, best))
        game.play(move)
    last = _complete(engine.best_move(game))
    text = _with_others(f"{'end':>6} {'':<13} {_last_words(game, last)}", game, last)
    output.answer(_fields(start, game, len(record.moves), last) | _NO_MOVE, text)
    _tell(output, _summary(game, marks))


def _search_played(game: Game, move: Any, best: Result, engine: Engine) -> Result:
    """Chance, a null move and play after a draw by rule are nobody's mistake."""
    if game.player == CHANCE or move not in legal_moves(game):
        return best
    known = (result for result in (best, *best.alternatives) if result.move == move)
    return next(known, None) or _complete(engine.try_move(game, move, best))


def _complete(result: Result) -> Result:
    if result.interrupted:
        raise KeyboardInterrupt
    return result


def _fields(start: Start, game: Game, ply: int, best: Result) -> dict[str, Any]:
    position = position_text(start.record, game, ply)
    return {"position": position, "game": start.number, "ply": ply} | wording.fields(game, best)


def _tell(output: Output, text: str) -> None:
    if not output.as_json:
        print(text, file=output.stream, flush=True)


def _heading(start: Start) -> str:
    tags = start.record.tags
    known = [f"{name} {tags[name]}" for name in _NAMING_TAGS if tags.get(name, "").strip("?.*")]
    return f"Game {start.number}, line {start.record.line}" + ": " * bool(known) + "; ".join(known)


def _move_number(start: Game, game: Game, ply: int) -> str:
    """As records count: a number for each pair of plies, with dots for the second."""
    first = getattr(start, "move_number", 1)
    return f"{first + (ply + (start.player == 1)) // 2}{'...' if game.player else '.  '}"


def _row(game: Game, move: Any, best: Result, played: Result, judgement: Judgement) -> str:
    row = f"{wording.spoken(game, move) + (judgement.mark or ''):<13} {wording.worth(played)}"
    if not judgement.mark:
        return row
    better = f"{wording.move_name(game, best)}, value {wording.worth(best)}"
    return f"{row:<22}  {judgement.reason}; better is {better}"


def _with_others(text: str, game: Game, best: Result) -> str:
    choices = (best, *best.alternatives) if best.alternatives else ()
    return text + "".join(f"\n{'':<23}{wording.choice(game, result)}" for result in choices)


def _last_words(game: Game, last: Result) -> str:
    if last.move is not None:
        return f"{wording.worth(last):<8}  best is {wording.move_name(game, last)}"
    if game.outcome() is None or isinstance(last.value, tuple):
        return wording.worth(last)
    return f"{wording.worth(last)} ({wording.winner(last.value)})"


def _summary(game: Game, marks: Counter[tuple[int, str | None]]) -> str:
    return "".join(
        f"player {player}: "
        + ", ".join(wording.counted(marks[player, mark], *names) for mark, names in _NAMES.items())
        + "\n"
        for player in range(game.players)
    )
