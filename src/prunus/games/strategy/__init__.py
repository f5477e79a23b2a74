"""A solved game's strategy: building it, saving it and verifying it by replay."""

from prunus.games.strategy.strategy import Strategy

__all__ = ["Strategy"]
