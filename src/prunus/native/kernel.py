"""Loading a kernel that is written for Numba, without importing Numba unless it must compile."""

from __future__ import annotations

import ctypes
import importlib
import importlib.util
import sys
import threading
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from prunus.native.machine import Library

_SIGNATURE = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * 5)


class Kernel:
    """A function of five 64-bit integers that returns one. Calling it releases the GIL."""

    def __init__(self, module: str, name: str, sources: Sequence[Path]) -> None:
        """`sources` are all the files whose text can change the kernel's code."""
        self._module, self._name, self._sources = module, name, sources
        self._library: Library | None = None
        self._lock = threading.Lock()

    def load(self) -> int:
        """Return the kernel's address."""
        with self._lock:
            if self._library is None:
                own = Path(__file__).parent
                files = [*self._sources, own / "intrinsics.py", own / "machine.py"]
                texts = [path.read_text(encoding="utf-8") for path in files]
                ingredients = [self._module, self._name, _numba_stamp(), *texts]
                self._library = Library(ingredients, [self._name], self._translate)
                self.call = _SIGNATURE(self._library.addresses[self._name])
        return self._library.addresses[self._name]

    def _translate(self) -> str:
        _announce()
        from prunus.native.intrinsics import export

        return export(getattr(importlib.import_module(self._module), self._name), self._name)


@cache
def _announce() -> None:
    if sys.stderr is not None:
        print("prunus: compiling the search, which is done only once ...", file=sys.stderr)


def _numba_stamp() -> str:
    """Tell Numba's versions apart in less time than importing it, or its metadata, takes."""
    spec = importlib.util.find_spec("numba")
    assert spec is not None and spec.origin is not None
    return Path(spec.origin).with_name("_version.py").read_text(encoding="utf-8")
