"""The algorithms as a book prints them. An event is a step's kind, or `begin` for the first."""

from prunus.drawing.pseudocode import Pseudocode

_AC3 = """
    queue ← all arcs                            | begin
    while the queue is not empty:
      X → Y ← the first of the queue            | revise
      for each value x of X:
        if no value of Y allows x: remove x     | remove trim
      if X has no value left: fail              | wipeout reject
      if X lost values: queue each Z → X        | enqueue
"""
_BACKTRACKING = """
    backtrack():
      if it cannot beat the best: return        | bound
      if all have values: a solution            | solution
      X ← an unassigned variable                | select
      for each value x of X:
        if x breaks a constraint: skip it       | reject
        assign X = x                            | assign
        remove values that cannot work          | begin enqueue revise remove trim
        if none is left empty: backtrack()      | wipeout
        take back X = x                         | undo
"""
_MIN_CONFLICTS = """
    give each variable a random value           | start
    while a constraint is broken:
      X ← a random variable in a conflict
      X ← its value with the fewest conflicts   | move stay
    return the solution                         | solution
"""
_HILL_CLIMBING = """
    give each variable a random value           | start
    while a constraint is broken:
      find the best change to one variable
      if it is no worse: make it                | move
      else: start again
    return the solution                         | solution
"""
_ANNEALING = """
    give each variable a random value           | start
    while a constraint is broken:
      lower the temperature T
      Δ ← the harm of a random change
      with chance exp(-Δ / T): make it          | move
      else: decline it                          | stay
    return the solution                         | solution
"""

PSEUDOCODE = {
    "ac3": Pseudocode(_AC3),
    "backtracking": Pseudocode(_BACKTRACKING),
    "min-conflicts": Pseudocode(_MIN_CONFLICTS),
    "hill-climbing": Pseudocode(_HILL_CLIMBING),
    "annealing": Pseudocode(_ANNEALING),
}
