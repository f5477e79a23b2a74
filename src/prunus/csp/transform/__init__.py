"""From expressions to the engine's variables, clauses, edges and propagators.

The `flattener` hands each condition to `conditions`, and each number to `numbers`. Both end in the
linear forms of `sums`, or in the tables of `tabulation`. The global constraints that have
propagators are posted by `constraints`, and `implications` puts them under a guard where they are
part of a formula or of the `objective`. Then `presolve` rewrites what has been posted.
"""

from prunus.csp.transform import constraints  # noqa: F401  (Its modules register themselves.)
