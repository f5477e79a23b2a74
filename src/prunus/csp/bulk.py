"""Making a great many objects at once."""

from __future__ import annotations

import contextlib
import gc
from collections.abc import Iterator

_MANY = 10_000


def in_bulk(count: int) -> contextlib.AbstractContextManager[None]:
    """Pause the cycle collector, whose scans of objects that all survive take half the time."""
    return _collector_paused() if count >= _MANY and gc.isenabled() else contextlib.nullcontext()


@contextlib.contextmanager
def _collector_paused() -> Iterator[None]:
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
