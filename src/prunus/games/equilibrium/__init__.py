"""Mixed strategies for small zero-sum games of two players with hidden information."""

from prunus.games.equilibrium.equilibrium import Equilibrium

__all__ = ["Equilibrium"]
