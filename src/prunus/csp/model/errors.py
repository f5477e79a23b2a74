"""What can go wrong with a model or a solve, and the stated limits of a model."""

from __future__ import annotations

from typing import Any

MAX_MAGNITUDE = 2**60
"""Of a value or a partial result. The rest of the 64 bits is the propagators' headroom."""

MAX_VARIABLES = 20_000_000
MAX_NESTING = 100
"""Operations within operations. A chain of `+`, `&` or `|` counts once."""

MAX_TABLE_CELLS = 500_000_000
"""In what `Model.table` returns."""

MAX_THREADS = 64


class ModelError(ValueError):
    """The model cannot be stated or solved as written.

    Examples are an empty domain, a name that is used twice, a variable of another model, and a
    value that can pass the limit of 2**60.
    """


class PredicateError(ModelError):
    """A predicate, or a function that is the objective, raised an exception during a solve.

    The message names the constraint and the values that it was called on. The predicate's own
    exception is this one's `__cause__`.
    """


class NoSolutionError(ValueError):
    """A value was asked of a `Result` that has no solution.

    Such a result is false, so `if result:` tells whether it can be indexed.
    """


class OutOfTime(TimeoutError):
    """The time ran out before `count`, `table`, `solutions`, `sample` or `explain` was complete.

    `Model.solve` does not raise it, but returns the best result so far.

    Attributes:
        partial: What there is of the answer. For `count` it is a lower bound, for `table` some of
            the rows, for `solutions` the number that were yielded, and for `sample` those drawn so
            far. For `explain` it lists constraints that conflict but may not all be needed, or is
            `None` if no conflict is proven yet.
    """

    def __init__(self, message: str, partial: Any = None) -> None:
        super().__init__(message)
        self.partial = partial


class Interrupted(KeyboardInterrupt):
    """Ctrl-C came before `count`, `table`, `solutions`, `sample` or `explain` was complete.

    `Model.solve` does not raise it, but returns the best result so far.

    Attributes:
        partial: What there is of the answer, as for `OutOfTime`.
    """

    def __init__(self, message: str, partial: Any = None) -> None:
        super().__init__(message)
        self.partial = partial
