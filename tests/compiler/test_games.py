"""Whole games play alike compiled and in Python, attribute by attribute."""

import pytest
from corpus import GAMES

from compiler import idioms
from compiler.harness import plays_alike
from prunus.games import Game

IDIOMS = [
    cls
    for cls in vars(idioms).values()
    if isinstance(cls, type) and issubclass(cls, Game) and cls is not Game
]


@pytest.mark.parametrize("cls", [*GAMES.values(), *IDIOMS], ids=lambda cls: cls.__name__)
def test_a_game_plays_alike(cls):
    assert not plays_alike(cls(), games=6).raised


@pytest.mark.parametrize("cls", [idioms.Reversi, idioms.Magic], ids=lambda cls: cls.__name__)
def test_sound_rules_need_no_checks(cls):
    unchecked = type("Unchecked", (cls,), {"safety_checks": False})
    assert not plays_alike(unchecked(), games=3).raised
