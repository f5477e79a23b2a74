"""Local search for tours and vehicle routes.

`structure` finds a `RoutingProblem` in a model: in a circuit by `recognition`, which sorts the
`statements` and reads the `rules`, or in one of the `sequences` of places. `searches` lays it out
for a kernel: `tour` for one plain tour, or else `annealing`, which changes a `plan` by `ruin` and
by `moves`. `coding` turns routes back into the values of the model's variables.

What is recognised only steers the search. Each solution is checked against the whole model.
"""
