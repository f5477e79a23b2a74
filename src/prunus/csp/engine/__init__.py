"""The complete solver: constraint propagation with lazy clause generation (LCG).

Every propagation comes with a reason, so a CDCL core can learn clauses from conflicts among any
constraints (Ohrimenko, Stuckey and Codish, 2009).

`flat` is the model that the engine reads. `cdcl` and `propagators` are the kernels that search it,
and `solver` holds their memory and calls them. `relaxation` adds linear programming, by
the method in `simplex`.
"""
