"""The work of the commands that print an answer for each position."""

from __future__ import annotations

import dataclasses
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import typer

from prunus.cli.errors import INTERRUPTED, MISTAKES, BadInput
from prunus.cli.game import wording
from prunus.cli.game.engine import Engine
from prunus.cli.game.positions import Start, Starts
from prunus.cli.output import Output
from prunus.cli.progress import Progress
from prunus.games import Game, Result, Strategy, StrategyError, check, perft


def search(starts: Starts, output: Output, engine: Engine, run: Callable[[Game], Result]) -> None:
    for start in starts:
        engine.forget()
        result = run(start.game)
        if starts.file is None:
            text = wording.in_full(start.game, result, engine.paranoid)
        else:
            text = f"{start.text}: {wording.in_one_line(start.game, result)}"
        output.answer(_fields(start, result), text)
        if result.interrupted and starts.file is not None:
            raise KeyboardInterrupt


def _fields(start: Start, result: Result) -> dict[str, Any]:
    return {
        "position": start.text,
        **{field.name: getattr(result, field.name) for field in dataclasses.fields(result)},
        "move": wording.move_name(start.game, result),
        "line": wording.notation(start.game, result.line),
    }


def save_strategy(starts: Starts, output: Output, engine: Engine, path: Path) -> None:
    start = _one_for_strategy(starts)
    if path.is_dir() or not path.resolve().parent.is_dir():  # better now than after the search
        raise BadInput(f"--strategy must name a file in a folder that exists, not {path}")
    result = engine.solve(start.game)
    output.answer(_fields(start, result), wording.in_full(start.game, result, engine.paranoid))
    if result.interrupted:
        print("interrupted: no strategy is saved", file=sys.stderr)
        raise typer.Exit(INTERRUPTED)
    if not result.proven:
        raise BadInput("no strategy is saved, because the value is not proven")
    engine.forget()
    with Progress() as progress:
        progress.announce("building the strategy ...")
        strategy = Strategy.solve(
            start.game, seconds=engine.seconds, threads=engine.threads, memory=engine.memory
        )
    strategy.save(path)
    print(f"Saved {path}: {_claim(strategy)}.")


def verify_strategy(starts: Starts, output: Output, path: Path) -> None:
    start, strategy = _one_for_strategy(starts), Strategy.load(path)
    problem = None
    try:
        with Progress() as progress:
            progress.announce("replaying the strategy ...")
            strategy.verify(start.game)
    except StrategyError as error:
        problem = str(error)
    fields = {
        "position": start.text,
        "ok": problem is None,
        "player": strategy.player,
        "value": strategy.value,
        "positions": len(strategy),
        "problem": problem,
    }
    if problem is None:
        output.answer(fields, f"Verified {path}: {_claim(strategy)}.")
        return
    hint = f"It was made for {strategy.game}, and needs the same --set and --position as then."
    output.answer(fields, f"{path} fails: {problem}.\n{hint}")
    raise typer.Exit(MISTAKES)


def _one_for_strategy(starts: Starts) -> Start:
    if starts.file is not None:
        raise BadInput("a strategy starts from one position: give --position, not --positions")
    return Start(starts.only(), starts.text)


def _claim(strategy: Strategy) -> str:
    return (
        f"player {strategy.player}'s strategy of {len(strategy):,} positions "
        f"guarantees the value {wording.number(strategy.value)}"
    )


def count(starts: Starts, output: Output, depth: int) -> None:
    for start in starts:
        with Progress() as progress:
            progress.announce(f"counting to depth {depth} ...")
            nodes = perft(start.game, depth)
        text = str(nodes) if starts.file is None else f"{start.text}: {nodes}"
        output.answer({"position": start.text, "depth": depth, "nodes": nodes}, text)


def check_rules(starts: Starts, output: Output, games: int, seconds: float, seed: int) -> None:
    all_ok = True
    for start in starts:
        with Progress() as progress:
            progress.announce("playing random games ...")
            report = check(start.game, games=games, seconds=seconds, seed=seed)
        all_ok &= report.ok
        fields = {
            "position": start.text,
            "ok": report.ok,
            "mistakes": [
                {"kind": mistake.kind, "message": mistake.message, "moves": mistake.notation}
                for mistake in report.mistakes
            ],
            "notes": report.notes,
            "games": report.games,
            "positions": report.positions,
            "compiled": report.compiled,
            "reason": report.reason,
        }
        output.answer(fields, str(report) if starts.file is None else f"{start.text}: {report}")
    if not all_ok:
        raise typer.Exit(MISTAKES)
