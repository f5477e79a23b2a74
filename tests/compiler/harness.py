"""Run rules compiled and in Python, and compare exactly, with none of the search's safety nets.

`run_function` and `run_game` return a `Report`, and raise `AssertionError` on a wrong value.
`agrees`, `plays_alike` and `refusal` are the usual assertions about a report.
"""

import copy
import ctypes
import functools
import itertools
import linecache
import random
import warnings
from dataclasses import dataclass, field

from prunus.compiler.cache.assumptions import Assumptions
from prunus.compiler.codegen.marshalling import MisfitError
from prunus.compiler.signals import UnsupportedError
from prunus.compiler.types.cells import Decisions, Guesses
from prunus.games.core import abi
from prunus.games.core.game import CHANCE, Game, legal_moves
from prunus.games.evaluation.weights import weights_of
from prunus.games.search.codegen.calling import Wanted
from prunus.games.search.codegen.program import compile_rules
from prunus.games.search.runtime.playouts import play_out
from prunus.games.search.runtime.rules import CompiledRules, compare
from prunus.games.search.runtime.worker import Worker

SMALL = (-3, -1, 0, 1, 2, 5)
_cells = itertools.count()


@dataclass
class Report:
    agreed: int = 0
    raised: int = 0
    """How often compiled code faulted where Python raises."""
    gave_up: list = field(default_factory=list)
    """The input and the fault, wherever compiled code faulted and Python does not."""
    refused: object = None
    """The `Obstacle`, if the rules did not compile."""
    others: list = field(default_factory=list)
    misfit: float = 0


class Probe(Game):
    """A game whose one move is what a function returns."""

    player = 0

    def __init__(self, function, arguments):
        self.function, self.arguments = function, tuple(arguments)

    def moves(self):
        yield self.function(*self.arguments)

    def play(self, move):
        pass

    def outcome(self):
        return None


def grid(function, values=SMALL):
    """Every way to give these values to the parameters that have no default."""
    count = function.__code__.co_argcount - len(function.__defaults__ or ())
    return list(itertools.product(values, repeat=count))


def run_function(function, inputs=None):
    """`inputs` are tuples of arguments, which the compiler knows only by type and rough size."""
    probes = [Probe(function, row) for row in (grid(function) if inputs is None else inputs)]
    return _widening(lambda guesses: _run_probes(function, probes, guesses))


def _run_probes(function, probes, guesses):
    try:
        program = _roomy(_compile(probes, None, {"arguments"}, guesses))
    except UnsupportedError as error:
        return Report(refused=error.obstacle, others=error.others)
    report = Report()
    for probe in probes:
        worker = _hire(program, probe, None)
        found = _moves(program, worker, 0, abi.LEGAL, probe)
        expected = _attempt(function, *copy.deepcopy(probe.arguments))
        _tally(report, program, worker, probe.arguments, found and found[0], expected)
        worker.release()
    return report


def run_game(game, *, games=12, plies=60, seed=0):
    """Compare the moves and every attribute along random lines, and then the other hooks."""
    return _widening(lambda guesses: _run_game(game, guesses, games, plies, seed))


def _widening(run):
    """Compile again after a wrong guess, as a search does."""
    guesses = Guesses()
    while True:
        report = run(guesses)
        wider = report.gave_up and report.gave_up[0][1].widened(guesses, report.misfit)
        if not wider or wider == guesses:
            return report
        guesses = wider


def _run_game(game, guesses, games, plies, seed):
    weights = weights_of(game, None)
    playouts = play_out(game, weights)
    try:
        program = _roomy(_compile(playouts.positions, weights, playouts.changing(), guesses))
    except UnsupportedError as error:
        return Report(refused=error.obstacle, others=error.others)
    report, chooser = Report(), random.Random(seed)
    lines = [_play(report, program, game, weights, chooser, plies) for _ in range(games)]
    comparison = compare(CompiledRules(program, program.layout.pack(game)), game, weights, lines)
    assert not comparison.disagreement, comparison.disagreement
    if comparison.fault and not report.gave_up:
        report.gave_up.append(("a hook", comparison.fault))
    return report


def agrees(function, inputs=None):
    return _flawless(run_function(function, inputs))


def plays_alike(game, **options):
    return _flawless(run_game(game, **options))


def alike(function=None, *, on=None):
    """Turn a function into a test that it `agrees`, by default on small ints."""
    if function is None:
        return functools.partial(alike, on=on)

    def test():
        agrees(function, on)

    return test


def declined(function):
    """Turn a function into a test that it is refused, or gives up, sooner than go wrong."""

    def test():
        report = run_function(function)
        assert report.refused or report.gave_up

    return test


def define(text, names=None):
    """Run source text as a notebook would, and return the names that it defines."""
    file, names = f"<cell {next(_cells)}>", names or {"__name__": __name__, "Game": Game}
    linecache.cache[file] = len(text), None, text.splitlines(keepends=True), file
    with warnings.catch_warnings(action="ignore"):
        exec(compile(text, file, "exec"), names)
    return names


def refusal(subject):
    """The `Obstacle` that keeps a function or a game from compiling."""
    report = run_game(subject) if isinstance(subject, Game) else run_function(subject)
    assert report.refused, f"it compiled: {report}"
    return report.refused


def _flawless(report):
    assert not report.refused, f"refused: {report.refused}"
    assert not report.gave_up, "gave up on {}: {.obstacle}".format(*report.gave_up[0])
    assert report.agreed, "Python raised every time"
    return report


def _compile(samples, weights, changing, guesses):
    wanted = Wanted(None if weights is None else len(weights), samples[0].players)
    try:
        return compile_rules(samples, wanted, Decisions(changing, guesses=guesses), Assumptions())
    except UnsupportedError as error:
        if error.__cause__:  # A failure of the compiler itself, which users see as a refusal.
            raise error.__cause__ from None
        raise


def _roomy(program):
    for _ in range(5):
        program = program.enlarged() or program
    return program


def _hire(program, game, weights):
    root = program.layout.pack(game)
    assert root is not None, "a sample does not fit the layout that was made for it"
    return Worker.acquire(CompiledRules(program, root), game, weights)


def _attempt(function, *arguments):
    try:
        with warnings.catch_warnings(action="ignore"):
            return function(*arguments)
    except Exception as error:
        return error


def _tally(report, program, worker, case, found, expected):
    """Count one comparison, in which `found` is `None` after a fault. Return whether to go on."""
    if found is not None:
        assert found == expected, f"on {case}: {found} compiled, but {expected!r} in Python"
        report.agreed += 1
    elif isinstance(expected, Exception):
        report.raised += 1
    else:
        report.misfit = report.misfit if report.gave_up else worker.shared.misfit
        report.gave_up.append((case, program.faults[worker.shared.site]))
    return found is not None


class Packed:
    """Compiled bytes. They equal a Python object that `pack` makes the same bytes of."""

    def __init__(self, data, pack):
        self.data, self.pack = data, pack

    def __eq__(self, obj):
        try:
            return not isinstance(obj, Exception) and self.data.startswith(self.pack(obj))
        except MisfitError:
            return False

    def __repr__(self):
        return self.data.rstrip(b"\0").hex()


def _moves(program, worker, ply, source, game):
    frame, size = worker.frames[ply], program.move_size
    frame.moves = worker.root.moves
    if not worker.call(worker.shared.lists[source], ply):
        return None
    records = (ctypes.string_at(frame.moves + at * size, size) for at in range(frame.count))

    def pack(move):
        return program.layout.pack_moves(game, [move], program.move_shape)[0]

    return [Packed(record[abi.MOVE_HEAD :], pack) for record in records]


def _position(program, frame):
    data = ctypes.string_at(frame.state, program.layout.size)
    data = bytes(8) + data[8:] if program.layout.boxed else data  # Less the ticket.
    return Packed(
        data, lambda game: program.layout.write(game)[0][: -8 if program.layout.boxed else None]
    )


def _play(report, program, game, weights, chooser, plies):
    worker, game, line = _hire(program, game, weights), game.copy(), []

    def advanced(move):
        game.play(move)
        game.outcome()
        return game

    worker.call(worker.shared.inspect, 0)
    while len(line) < plies and game.outcome() is None:
        ply, source = len(line), abi.EVENTS if game.player == CHANCE else abi.LEGAL
        found, moves = _moves(program, worker, ply, source, game), _attempt(legal_moves, game)
        if found and isinstance(moves, list):
            listed = CompiledRules(program, b"").moves(game, source)
            moves = [event for event, _ in listed] if source == abi.EVENTS else listed
        if not _tally(report, program, worker, line, found, moves) or not moves:
            break
        line.append(chooser.randrange(len(moves)))
        record = worker.root.moves + line[-1] * program.move_size
        ran = worker.call(worker.shared.advance, ply + 1, record, 1)
        found = _position(program, worker.frames[ply + 1]) if ran else None
        if not _tally(report, program, worker, line, found, _attempt(advanced, moves[line[-1]])):
            break
    worker.release()
    return line
