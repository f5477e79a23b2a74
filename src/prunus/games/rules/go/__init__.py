"""Go, on the same hooks as any other game."""

from prunus.games.rules.go.game import Go

__all__ = ["Go"]
