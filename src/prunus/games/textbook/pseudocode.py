"""The searches as a book prints them. An event is a step's kind, perhaps with its node's shape."""

from prunus.drawing.pseudocode import Pseudocode

_PLAYERS = """
      if MAX moves:
        best ← -∞                         | enter.max
        for each child:
          best ← max(best, value(child))  | update.max keep.max
      if MIN moves:
        best ← +∞                         | enter.min
        for each child:
          best ← min(best, value(child))  | update.min keep.min
      return best                         | exit
"""
_LEAF = """
    value(node):
      if it is a leaf: return its value   | leaf"""
_CHANCE = """
      if chance moves:
        mean ← 0                          | enter.chance
        for each child, with chance p:
          mean ← mean + p · value(child)  | weigh
        return mean                       | exit.chance"""
_EACH_FOR_THEMSELVES = """
      best ← none                         | enter
      for each child:
        v ← value(child)
        if v gives the mover more:        | keep
          best ← v                        | update
      return best                         | exit
"""
_ALPHA_BETA = """
    value(node, α, β):
      if it is a leaf: return its value   | leaf
      if MAX moves:
        best ← -∞                         | enter.max
        for each child:
          best ← max(best, value(child, α, β))  | keep.max
          α ← max(α, best)                | update.max
          if α ≥ β: cut the rest          | cutoff.max
      if MIN moves:
        best ← +∞                         | enter.min
        for each child:
          best ← min(best, value(child, α, β))  | keep.min
          β ← min(β, best)                | update.min
          if α ≥ β: cut the rest          | cutoff.min
      return best                         | exit
"""

PSEUDOCODE = {
    "minimax": Pseudocode(_LEAF + _PLAYERS),
    "alpha-beta": Pseudocode(_ALPHA_BETA),
    "expectiminimax": Pseudocode(_LEAF + _CHANCE + _PLAYERS),
    "maxn": Pseudocode(_LEAF + _CHANCE + _EACH_FOR_THEMSELVES),
}
