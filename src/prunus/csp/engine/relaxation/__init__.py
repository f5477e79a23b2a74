"""The linear relaxation, which takes part in a CDCL search as a propagator and a way to branch.

Each module imports only those below it.

    relaxation      a solver's relaxation as Python sees it
    search          solving it before a decision, and branching on a fraction
    subtours, cuts  cutting planes
    proofs          conflicts, bounds and reasons, in integers alone
    pool            the rows that the simplex may need
    layout          the structs
    program         the rows as a sparse matrix, and the objective
    linearisation   from the flat model to rows
"""
