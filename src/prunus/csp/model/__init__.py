"""What a problem is stated in. No module imports from a line above its own.

builder                       the half of `Model` that states a problem
objective                     ranked objectives, and the weights of soft constraints
result, problem, guidance     what a solver is given, and what it gives back
user_predicates, tracing/     a user's function as a condition, and then as an expression
survey                        a walk over an expression, and the checks of a new rule
functions, constraints/       `minimum`, `element` and their kin; the global constraints
keyed                         arrays by key, matched with dicts and pandas
indexing, arrays, frames      arrays of expressions; pandas objects as operands
affine, lazy_cells, sparse    linear arithmetic on whole arrays, in sparse matrices
operations                    what `+`, `<` and `&` do: check their operands, and build nodes
ratios, rounding              numbers that are not whole; costs with too many digits
arguments                     the checks of a question's arguments
predicates, arithmetic,       the kinds of node, each with its value and its text
  logic, variables
expressions, domain           the base of every node; values and their integer codes
usercode/                     reading the caller's bytecode, to refuse what would mislead
keys                          the labels of an array
errors, runtime               errors and limits; ways round the pauses of CPython
"""
