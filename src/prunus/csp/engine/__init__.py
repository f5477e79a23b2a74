"""The complete solver: propagation with lazy clause generation.

`flatten` turns a problem into clauses, edges and propagators. `core` and `propagators` are the
kernels that search it, and `machine` holds their memory and runs them.
"""
