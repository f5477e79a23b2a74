"""Passes that rewrite the columns of a flat model before the search. `passes` lists them.

No variable is ever taken out, so a solution needs no postsolve.
"""
