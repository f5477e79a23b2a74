"""Chess on one thread: perft beside Stockfish, search beside Glaurung, and Win at Chess."""

import os
import shutil
import sys
import time
from contextlib import contextmanager
from functools import partial
from subprocess import PIPE, Popen

from benchmarks.common import data, show, timed
from prunus.games import best_move, perft
from prunus.games.records import read_records
from prunus.games.rules import Chess

START = Chess().fen()
KIWIPETE = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"
MIDDLE = "r4rk1/1pp1qppp/p1np1n2/2b1p1B1/2B1P1b1/P1NP1N2/1PP1QPPP/R4RK1 w - - 0 10"
ENDING = "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1"
PERFTS = {START: 6, KIWIPETE: 5, MIDDLE: 5, ENDING: 7}
SEARCH_SECONDS = 3
DEPTH = 12
PUZZLE_SECONDS = 1


def run():
    perft(Chess(), 2)  # Compile.
    best_move(Chess(), depth=2)
    _perft()
    _speed()
    result = best_move(Chess(), depth=DEPTH)
    figures = f"{result.seconds:.2f} s, {result.nodes:,} nodes"
    show(f"depth {DEPTH} from the start", figures, result.seconds <= 2)
    _win_at_chess()


def _perft():
    nodes = ours = theirs = 0
    with _engine("stockfish") as ask:
        for fen, depth in PERFTS.items():
            count, seconds = timed(partial(perft, Chess(fen), depth), time.perf_counter)
            nodes, ours = nodes + count, ours + seconds
            ask(f"position fen {fen}\nisready", "readyok")
            said, seconds = timed(partial(ask, f"go perft {depth}", "Nodes"), time.perf_counter)
            if int(said[-1][-1]) != count:
                sys.exit(f"perft {depth} of {fen} is {count}, but Stockfish gives {said[-1][-1]}")
            theirs += seconds
    _compare("perft, million nodes a second", nodes / ours, "Stockfish", nodes / theirs, 0.25)


def _speed():
    results = [best_move(Chess(fen), seconds=SEARCH_SECONDS) for fen in PERFTS]
    ours = sum(result.nodes for result in results) / sum(result.seconds for result in results)
    nodes = milliseconds = 0
    with _engine("glaurung") as ask:
        for fen in PERFTS:
            ask(f"ucinewgame\nposition fen {fen}\nisready", "readyok")
            said = ask(f"go movetime {round(1000 * SEARCH_SECONDS)}", "bestmove")
            last = next(words for words in reversed(said) if {"nodes", "time"} <= set(words))
            nodes += int(last[last.index("nodes") + 1])
            milliseconds += int(last[last.index("time") + 1])
    _compare("search, million nodes a second", ours, "Glaurung", 1000 * nodes / milliseconds, 0.5)


def _compare(label, ours, peer, theirs, target):
    figures = f"Prunus {ours / 1e6:6.2f}  {peer} {theirs / 1e6:6.2f}  ratio {ours / theirs:5.2f}"
    show(label, figures, ours >= target * theirs)


def _win_at_chess():
    records = list(read_records(data("games", "chess", "wac.epd"), Chess))
    missed = [
        record.tags["id"]
        for record in records
        if best_move(record.start, seconds=PUZZLE_SECONDS).move not in record.expected.best
    ]
    solved = len(records) - len(missed)
    figures = f"{solved} of {len(records)} ({solved / len(records):.1%})"
    show(f"Win at Chess, {PUZZLE_SECONDS} s each", figures, 100 * solved >= 94 * len(records))
    show("missed", " ".join(missed) or "none")


@contextmanager
def _engine(name):
    """Yield a function that sends a command, and returns each line's words up to the answer."""
    program = shutil.which(name, path=os.pathsep.join([*os.get_exec_path(), "/usr/games"]))
    if program is None:
        sys.exit(f"{name} is not installed")
    with Popen([program], stdin=PIPE, stdout=PIPE, text=True) as process:

        def ask(command, answer):
            print(command, file=process.stdin, flush=True)
            said = []
            for line in process.stdout:
                said.append(line.split())
                if line.startswith(answer):
                    return said
            sys.exit(f"{name} ended before it answered {command!r}")

        try:
            ask("uci", "uciok")
            ask(
                "setoption name Threads value 1\nsetoption name OwnBook value false\nisready",
                "ready",
            )
            yield ask
        finally:
            process.kill()
