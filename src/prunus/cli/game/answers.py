"""The work of the commands that print an answer for each position."""

from __future__ import annotations

import typer

from prunus.cli.errors import MISTAKES
from prunus.cli.game import suites
from prunus.cli.game.engine import Engine
from prunus.cli.game.positions import Start, Starts
from prunus.cli.game.review import review
from prunus.cli.game.suites import Tally
from prunus.cli.output import Output
from prunus.cli.progress import Progress
from prunus.games import Result, check, perft, wording


def analyze(starts: Starts, output: Output, engine: Engine) -> None:
    tally = Tally("solved")
    for start in starts:
        engine.forget()
        if start.record.is_game:
            review(start, output, engine)
        else:
            result = engine.best_move(start.game)
            show_result(start, result, output, engine, tally)
    tally.show()
    starts.finish()


def show_result(start: Start, result: Result, output: Output, engine: Engine, tally: Tally) -> None:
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
