"""All that programs may rely on, a line for each thing. Run this file to print it."""

import dataclasses
import inspect
import re
from importlib import import_module
from pathlib import Path

from typer.main import get_command

from prunus import csp
from prunus.csp import problems
from prunus.csp.formats import FORMATS, FormatError, read
from prunus.csp.model.guidance import SELECTIONS, VALUE_CHOICES
from prunus.csp.textbook import trace as trace_model
from prunus.games import Equilibrium, Game, legal_moves, rules, textbook
from prunus.games.strategy.graph import fingerprint
from prunus.ui.cli import fzn
from prunus.ui.cli.app import app

TESTS = Path(__file__).parent

MODULES = """
    games games.rules games.rules.bridge games.rules.clue games.rules.mastermind games.adapters
    games.textbook games.records games.match csp csp.problems csp.formats csp.textbook
    compat.constraint
"""
MADE_BY_PRUNUS = """
    Array KeyedArray Expression Variable Interval Graph Solution Front Sample
    Equilibrium Strategy Weights Trace
"""
"""Their constructors are not public."""

_REDUCTIONS = "all any max min sum"
_SHAPES = "T diagonal flat flatten ndim ravel reshape shape size tolist transpose"
ONLY = {
    "Expression": "implies isin",
    "Variable": "domain implies isin name",
    "Array": f"{_REDUCTIONS} {_SHAPES} implies isin",
    "KeyedArray": "all any implies isin items keys max min sum values",
    "Backgammon": "position_id",
    "Bridge": "double_dummy",
    "Checkers": "fen",
    "Chess": "fen san",
    "Mastermind": "census",
    "Othello": "obf",
}
"""The other members of these, and of any bundled game, serve the compilers."""


def signature(function):
    parameters = [
        each.replace(annotation=each.empty)
        for each in inspect.signature(function).parameters.values()
        if each.name != "self"
    ]
    return " ".join(str(inspect.Signature(parameters)).split())


def members(cls):
    if cls.__name__ in ONLY or (issubclass(cls, Game) and cls is not Game):
        return ONLY.get(cls.__name__, "").split()
    fields = (
        [each.name for each in dataclasses.fields(cls)] if dataclasses.is_dataclass(cls) else []
    )
    own = (base for base in cls.__mro__ if base.__module__.startswith("prunus"))
    inherited = (
        set() if cls.__name__ == "Model" else {"ModelBuilder", "Model", "Puzzle"} - {cls.__name__}
    )
    names = {name for base in own if base.__name__ not in inherited for name in vars(base)}
    return sorted(name for name in names.union(fields) if not name.startswith("_"))


def library():
    for path in MODULES.split():
        module = import_module(f"prunus.{path}")
        for name in sorted(set(module.__all__)):
            value, title = getattr(module, name), f"{path}.{name}"
            if inspect.isclass(value) and issubclass(value, BaseException):
                yield f"{title} < {', '.join(base.__name__ for base in value.__bases__)}"
                continue
            is_callable = inspect.isclass(value) or inspect.isfunction(value)
            is_ours = name not in MADE_BY_PRUNUS.split() or path == "compat.constraint"
            yield title + (signature(value) if is_callable and is_ours else "")
            if inspect.isclass(value) and path != "compat.constraint":
                for member in members(value):
                    found = getattr(value, member, None)
                    is_method = inspect.isfunction(found) or inspect.ismethod(found)
                    yield f"{title}.{member}{signature(found) if is_method else ''}"


def commands(command=None, path="prunus"):
    command = command or get_command(app)
    for each in command.params:
        name = (
            " ".join(each.opts + each.secondary_opts)
            if each.opts[0][0] == "-"
            else each.name.upper()
        )
        is_unset = each.default is None or each.default is False
        yield f"{path} {name}" + ("" if is_unset else f" = {each.default}")
    for name, inner in sorted(getattr(command, "commands", {}).items()):
        yield f"{path} {name}"
        yield from commands(inner, f"{path} {name}")


def handed_out():
    """Members that only an instance has, or whose class is not exported."""
    for title, (value, names) in _instances().items():
        for name in names.split():
            found = getattr(value, name)
            yield f"{title}.{name}{signature(found) if inspect.ismethod(found) else ''}"


def _instances():
    graph, trace = problems.australia().graph(), "algorithm result steps"
    mixed = Equilibrium.load(TESTS / "samples/equilibrium-v1.json")
    return {
        "csp.OutOfTime": (csp.OutOfTime("", 0), "partial"),
        "csp.Interrupted": (csp.Interrupted("", 0), "partial"),
        "csp.formats.FormatError": (FormatError("", "", 1), "line path"),
        "csp.Graph": (graph, "constraints"),
        "csp.Graph.constraints[0]": (graph.constraints[0], "name scopes soft variables"),
        "csp.textbook.Trace": (trace_model(problems.australia()), trace),
        "games.textbook.Trace": (textbook.trace(rules.Nim([1])), trace),
        "games.Equilibrium": (mixed, "iterations"),
        "read(timetable)": (read(TESTS / "fuzzing/samples/roster.csv"), "report values"),
        "read(xcsp3)": (read(TESTS / "fuzzing/samples/generic.xml"), "report values"),
        "read(flatzinc)": (read(TESTS / "fuzzing/samples/model.fzn"), "report values"),
        "read(t1)": (read(TESTS / "fuzzing/samples/space.json"), "parameters save_all"),
    }


def vocabulary():
    for title, words in [
        ("hooks", sorted(re.findall(r"(?m)^- `(\w+\(.*?\))`", inspect.getdoc(Game)))),
        ("games", rules.BUNDLED),
        ("problems", problems.BUNDLED),
        ("formats", FORMATS),
        ("select", SELECTIONS),
        ("value", VALUE_CHOICES),
    ]:
        yield from (f"{title}: {word}" for word in words)


def positions():
    found = []
    for name, cls in rules.BUNDLED.items():
        game = cls()
        for ply in range(8):
            if moves := legal_moves(game):
                game.play(moves[7 * ply % len(moves)])
        found.append(f"{name} {fingerprint(cls())} {fingerprint(game)}")
    return found


def lines():
    flags = [flag for action in fzn._parser()._actions for flag in action.option_strings]
    solver = [f"fzn-prunus {flag}" for flag in flags]
    return [*library(), *handed_out(), *vocabulary(), *commands(), *solver]


if __name__ == "__main__":
    for name, pinned in (("surface", lines()), ("positions", positions())):
        (TESTS / "samples" / f"{name}.txt").write_text("".join(f"{line}\n" for line in pinned))
