"""Local search for tours and vehicle routes.

`recognition` finds a `RoutingProblem` in a model, reading expressions through `formulas` and levels
through `resources`. `searches` lays it out for a kernel: `tour` for one plain tour, or else
`annealing`, which changes a `plan` by `ruin` and by `moves`. `coding` turns routes back into the
values of the model's variables.

What is recognised only steers the search. Each solution is checked against the whole model.
"""
