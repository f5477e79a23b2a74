"""The card play of contract bridge, on the same hooks as any other game."""

from prunus.games.rules.bridge.double_dummy import DoubleDummy
from prunus.games.rules.bridge.game import Bridge

__all__ = ["Bridge", "DoubleDummy"]
