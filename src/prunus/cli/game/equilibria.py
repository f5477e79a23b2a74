"""`solve` for a game with hidden information."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from prunus.cli.game.engine import Engine
from prunus.cli.game.positions import Start
from prunus.cli.output import Output
from prunus.cli.progress import Progress
from prunus.frontend.errors import BadInput
from prunus.games import CHANCE, Equilibrium, Game, parse_move, wording
from prunus.games.equilibrium.fitness import may_hold_secrets
from prunus.games.equilibrium.run import result_of
from prunus.games.game import after
from prunus.games.hidden import is_evident

_MOST_SHOWN = 30
"""Situations. A larger strategy is for a file."""
_NEGLIGIBLE = 0.005


def needs_the_start(game: Game) -> bool:
    """What a secret is likely to be depends on how the game was played until then."""
    return game.outcome() is None and may_hold_secrets(game)


def solve(
    start: Start, root: Game, output: Output, engine: Engine, path: Path | None, goal: float | None
) -> None:
    if engine.nodes is not None:
        raise BadInput("cfr reads the whole game, so it takes --seconds and not --nodes")
    with Progress() as progress:
        found = Equilibrium.solve(
            root,
            seconds=engine.seconds,
            progress=lambda best: progress.show(partial(_so_far, best)),
            **({} if goal is None else {"exploitability": goal}),  # type: ignore[arg-type]
        )
    fields = start.fields() | _fields(start.game, found)
    if start.number:
        advice = f"{_mix(fields['probabilities'])}; " if fields["probabilities"] else ""
        output.answer(fields, f"{start.label}: {advice}the game's {_so_far(found)}")
    else:
        output.answer(fields, "\n".join(_in_full(root, found, fields, root is start.game)))
    if path is not None:
        found.save(path)
        print(f"Saved {path}: {claim(found)}.")
    if found.interrupted and start.number:
        raise KeyboardInterrupt


def _fields(game: Game, found: Equilibrium) -> dict[str, Any]:
    shares = {} if game.player == CHANCE else found.probabilities(game)
    return wording.fields(game, result_of(found)) | {
        "move": max(shares, key=shares.__getitem__, default=None),
        "bounds": found.bounds,
        "iterations": found.iterations,
        "situations": len(found),
        "probabilities": shares,
        "value_at": found.value_at(game) if shares else None,
    }


def _in_full(root: Game, found: Equilibrium, fields: Mapping[str, Any], is_root: bool) -> list[str]:
    least, most = map(wording.number, found.bounds)
    rows = {
        "value": f"{wording.number(found.value)} for player 0 on average"
        + ("" if is_root else ", from the start of the game"),
        "exact": f"between {least} and {most} (exploitability {found.exploitability:.2g})",
        "search": f"{wording.counted(found.iterations, 'iteration')} over "
        f"{wording.counted(len(found), 'situation')} in {found.seconds:.2f} s, "
        + ("compiled" if found.compiled else "interpreted")
        + ", interrupted" * found.interrupted,
    }
    if fields["probabilities"] and (not is_root or len(found) > _MOST_SHOWN):
        hope = f"player 0 gets {fields['value_at']:.3g} as far as the mover can tell"
        return wording.labelled({"move": f"{_mix(fields['probabilities'])}; {hope}"} | rows)
    return (_table(root, found) if len(found) <= _MOST_SHOWN else []) + wording.labelled(rows)


def _table(root: Game, found: Equilibrium) -> list[str]:
    rows = sorted(_situation(root, example, found) for example in found.examples())
    width = max((len(seen) for _, _, seen, _ in rows), default=0)
    return [f"player {player}  {seen:<{width}}  {mix}" for player, _, seen, mix in rows] + [""]


def _situation(root: Game, example: str, found: Equilibrium) -> tuple[int, int, str, str]:
    """The mover, the length and the moves of the game as they know it, and their strategy."""
    game, steps = root, []
    for name in example.split():
        steps.append((game, move := parse_move(game, name), name))
        game = after(game, move)
    seen = [name if is_evident(before, move, game.player) else "?" for before, move, name in steps]
    return game.player, len(seen), " ".join(seen) or "start", _mix(found.probabilities(game))


def _mix(shares: Mapping[str, float]) -> str:
    floor = min(_NEGLIGIBLE, max(shares.values()))
    return ", ".join(f"{name} {share:.0%}" for name, share in shares.items() if share >= floor)


def _so_far(found: Equilibrium) -> str:
    return (
        f"value {wording.number(found.value)}, exploitability {found.exploitability:.2g}, "
        f"{wording.counted(found.iterations, 'iteration')}, {found.seconds:.2f} s"
    )


def claim(found: Equilibrium) -> str:
    return (
        f"both players' strategies for {wording.counted(len(found), 'situation')}, "
        f"with value {wording.number(found.value)} and exploitability {found.exploitability:.2g}"
    )
