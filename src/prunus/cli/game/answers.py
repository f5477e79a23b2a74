"""The work of the commands that print an answer for each position."""

from __future__ import annotations

import sys
from pathlib import Path

import typer

from prunus.cli.errors import INTERRUPTED, MISTAKES, BadInput
from prunus.cli.game import suites, wording
from prunus.cli.game.engine import Engine
from prunus.cli.game.positions import Start, Starts
from prunus.cli.game.review import review
from prunus.cli.game.suites import Tally
from prunus.cli.output import Output
from prunus.cli.progress import Progress
from prunus.games import Result, Strategy, StrategyError, check, perft


def analyze(starts: Starts, output: Output, engine: Engine) -> None:
    tally = Tally("solved")
    for start in starts:
        engine.forget()
        if start.record.is_game:
            review(start, output, engine)
        else:
            result = engine.best_move(start.game)
            _answer(start, result, output, engine, tally)
    tally.show()
    starts.finish()


def solve(starts: Starts, output: Output, engine: Engine) -> None:
    tally = Tally("solved")
    for start in starts:
        engine.forget()
        _answer(start, engine.solve(start.game), output, engine, tally)
    tally.show()
    starts.finish()


def _answer(start: Start, result: Result, output: Output, engine: Engine, tally: Tally) -> None:
    game, fields = start.game, start.fields() | wording.fields(start.game, result)
    if not start.number:
        output.answer(fields, wording.in_full(game, result, engine.paranoid))
        return
    text = f"{start.label}: {wording.in_one_line(game, result)}"
    if wanted := suites.wanted(game, start.record.expected):
        solved = suites.is_solved(game, start.record.expected, result)
        fields["solved"] = tally.count(solved)
        text += "; solved" if solved else f"; missed: {wanted}"
    others = (f"\n  or {wording.choice(game, other)}" for other in result.alternatives)
    output.answer(fields, text + "".join(others))
    if result.interrupted:
        tally.show()
        raise KeyboardInterrupt


def save_strategy(starts: Starts, output: Output, engine: Engine, path: Path) -> None:
    start = _one_for_strategy(starts)
    if path.is_dir() or not path.resolve().parent.is_dir():  # better now than after the search
        raise BadInput(f"--strategy must name a file in a folder that exists, not {path}")
    result = engine.solve(start.game)
    _answer(start, result, output, engine, Tally("solved"))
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
    return next(iter(starts))


def _claim(strategy: Strategy) -> str:
    return (
        f"player {strategy.player}'s strategy of {len(strategy):,} positions "
        f"guarantees the value {wording.number(strategy.value)}"
    )


def count(starts: Starts, output: Output, depth: int) -> None:
    tally = Tally("counts as listed:")
    for start in starts:
        with Progress() as progress:
            progress.announce(f"counting to depth {depth} ...")
            nodes = perft(start.game, depth)
        fields = start.fields() | {"depth": depth, "nodes": nodes}
        text = str(nodes) if starts.file is None else f"{start.label}: {nodes}"
        if (listed := start.record.expected.perft.get(depth)) is not None:
            fields["expected"] = listed
            text += "" if tally.count(nodes == listed) else f", but the file says {listed}"
        output.answer(fields, text)
    tally.show()
    starts.finish()


def check_rules(starts: Starts, output: Output, games: int, seconds: float, seed: int) -> None:
    all_ok = True
    for start in starts:
        with Progress() as progress:
            progress.announce("playing random games ...")
            report = check(start.game, games=games, seconds=seconds, seed=seed)
        all_ok &= report.ok
        fields = start.fields() | {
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
        output.answer(fields, str(report) if starts.file is None else f"{start.label}: {report}")
    starts.finish()
    if not all_ok:
        raise typer.Exit(MISTAKES)
