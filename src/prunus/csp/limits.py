"""The stated limits of a model."""

MAX_MAGNITUDE = 2**60
"""Of a value or a partial result. The rest of the 64 bits is the propagators' headroom."""

MAX_VARIABLES = 20_000_000
MAX_NESTING = 100
"""Operations within operations. A chain of `+`, `&` or `|` counts once."""

MAX_TABLE_CELLS = 500_000_000
"""In what `Model.table` returns."""

MAX_THREADS = 64
