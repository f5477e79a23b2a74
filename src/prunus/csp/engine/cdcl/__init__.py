"""Conflict-driven clause learning (CDCL) over integer domains: the kernel that every model needs.

Each module imports only those below it.

    search              the main loop, Luby restarts, backjumping and assumptions
    scopes              facts that hold as at the root until they are taken back, for LNS
    sharing             short learned clauses, to and from other solvers
    branching           the next decision
    levels              decision levels, backtracking and phase saving
    propagation         the fixpoint of clauses, difference edges and propagators
    conflict_analysis   first-UIP learning, clause minimisation and the LBD
    clause_deletion     reducing the clause database by LBD and recent use
    explanations        reasons, made when conflict analysis asks for them
    clauses             two watched literals
    vsids               the activity heap
    trail               domain changes and their causes
    domains             literals, views and reading domains
    layout              the structs
"""
