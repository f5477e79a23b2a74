"""A bundled game lives in its folder, and the rest of the source knows none by name."""

import ast
from pathlib import Path

import pytest

import prunus
from prunus.games.extensions import extension, folder_of
from prunus.games.rules import BUNDLED, Bridge, Chess

SOURCE = Path(prunus.__file__).parent
RULES = SOURCE / "games" / "rules"
PACKAGE = "prunus.games.rules"

SERVES = {"ui/cli/uci": "chess", "ui/cli/gtp.py": "go", "ui/cli/clue.py": "clue"}
"""The commands that are for one game."""
HOMONYMS = {"ui/cli/uci": "go", "csp/": "matrix"}
"""A command of UCI, and the solver's tables of numbers."""


def games_named(source):
    """The games that some code imports, or names by an identifier or a string."""
    folders = {path.parent.name for path in RULES.glob("*/__init__.py")}
    classes = {cls.__name__ for cls in BUNDLED.values()}
    words = set()
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Import() | ast.ImportFrom():
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                paths = (prefix + alias.name for alias in node.names)
                words |= {path.split(".")[3] for path in paths if path.startswith(f"{PACKAGE}.")}
            case ast.Name(id=name) | ast.Attribute(attr=name) if name in classes:
                words.add(name)
            case ast.Constant(value=str(text)):
                words.add(text.split(".")[3] if text.startswith(f"{PACKAGE}.") else text)
    return {word.lower() for word in words} & folders


@pytest.mark.parametrize(
    "source",
    [
        "from prunus.games.rules import Nim",
        "import prunus.games.rules.nim.diagram",
        "import_module('prunus.games.rules.nim')",
        "isinstance(game, rules.Nim)",
        "type(game).__name__ == 'Nim'",
        "BUNDLED['nim']",
    ],
)
def test_the_ways_to_name_a_game_are_seen(source):
    assert games_named(source) == {"nim"}


def test_nothing_outside_the_rules_names_a_game():
    found = {}
    for path in SOURCE.rglob("*.py"):
        name = path.relative_to(SOURCE).as_posix()
        excused = {game for at, game in [*SERVES.items(), *HOMONYMS.items()] if name.startswith(at)}
        if RULES not in path.parents and (games := games_named(path.read_bytes()) - excused):
            found[name] = games
    assert found == {}


def test_each_game_has_a_folder_of_its_name_and_is_known_to_type_checkers():
    imported = ast.walk(ast.parse((RULES / "__init__.py").read_bytes()))
    modules = {node.module for node in imported if isinstance(node, ast.ImportFrom)}
    for name, cls in BUNDLED.items():
        assert folder_of(cls) == name and (RULES / name).is_dir()
        assert f"{PACKAGE}.{name}" in modules


def test_a_variant_inherits_the_extensions_and_a_base_does_not():
    class Variant(Chess):
        pass

    assert extension(Variant(), "pgn.DIALECT").game is Chess
    assert extension(Variant(), "solving.solve") is None
    assert extension(Bridge().double_dummy(), "diagram.Diagram") is None
