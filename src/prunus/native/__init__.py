"""One toolchain for all kernels, the functions that run as machine code.

A kernel is written with `structs`, `primitives`, `lanes` and `prng`, and loaded by `kernel`.
Only when the `cache` lacks it is Numba imported: `linking`, `contexts` and `lowering` translate it
to LLVM's IR, and `machine` makes machine code of that. `specialising` compiles it again for known
settings, and `background` lets another process do either.
"""
