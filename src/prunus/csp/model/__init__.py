"""What a problem is stated in. No module imports from a line above its own.

result, problem, guidance     what a solver is given, and what it gives back
user_predicates, tracing/     a user's function as a condition, and then as an expression
survey                        a walk over an expression, and the checks of a new rule
functions, constraints/       `minimum`, `element` and their kin; the global constraints
indexing, arrays, frames      arrays of expressions; pandas objects as operands
affine, lazy_cells, sparse    linear arithmetic on whole arrays, in sparse matrices
operations                    what `+`, `<` and `&` do: check their operands, and build nodes
predicates, arithmetic,       the kinds of node, each with its value and its text
  logic, variables
expressions, domain           the base of every node; values and their integer codes
usercode/                     reading the caller's bytecode, to refuse what would mislead
errors, runtime               errors and limits; ways round the pauses of CPython
"""
