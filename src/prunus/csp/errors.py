"""What can go wrong with a model or a solve."""

from __future__ import annotations

from typing import Any


class ModelError(ValueError):
    """The model cannot be stated or solved as written."""


class PredicateError(ModelError):
    """A predicate raised an exception, which is this one's `__cause__`."""


class NoSolutionError(ValueError):
    """A value was asked of a result that has no solution."""


class OutOfTime(TimeoutError):
    """The time ran out before the answer was complete. `partial` is what there is of it."""

    def __init__(self, message: str, partial: Any = None) -> None:
        super().__init__(message)
        self.partial = partial


class Interrupted(KeyboardInterrupt):
    """Ctrl-C came before the answer was complete. `partial` is what there is of it."""

    def __init__(self, message: str, partial: Any = None) -> None:
        super().__init__(message)
        self.partial = partial
