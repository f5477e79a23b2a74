"""Loading kernels that are written for Numba, without importing Numba unless they must compile."""

from __future__ import annotations

import ctypes
import importlib
import importlib.util
import sys
import threading
from collections.abc import Mapping, Sequence
from functools import cache, partial
from pathlib import Path

from prunus.native.machine import Library

_SIGNATURE = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * 5)
_HOLDING_GIL = ctypes.PYFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * 5)


class Kernel:
    """A function of five 64-bit integers that returns one. Calling it releases the GIL."""

    def __init__(self, library: Library, name: str) -> None:
        self._library = library
        self.address = library.addresses[name]
        self.call = _SIGNATURE(self.address)
        self.call_holding_gil = _HOLDING_GIL(self.address)
        """For a search that keeps calling Python. Taking the GIL back at each call would be slower,
        and can starve the thread that keeps time."""


class Kernels:
    """Kernels that compile together, so that users wait only once."""

    def __init__(self, modules: Mapping[str, str], sources: Sequence[Path]) -> None:
        """`modules` says where each function is. `sources` are all the files it depends on."""
        self._modules, self._sources = modules, sources
        self._loaded: dict[str, Kernel] = {}
        self._lock = threading.Lock()

    def __getitem__(self, name: str) -> Kernel:
        self.load()
        return self._loaded[name]

    def load(self) -> None:
        with self._lock:
            if self._loaded:
                return
            own = [
                Path(__file__).with_name(f"{name}.py") for name in ("bits", "intrinsics", "machine")
            ]
            texts = [
                path.read_text(encoding="utf-8") for path in (*self._sources, *own, numba_version())
            ]
            self._loaded = {
                name: Kernel(
                    Library([name, *texts], [name], partial(_translate, module, name)), name
                )
                for name, module in self._modules.items()
            }


def _translate(module: str, name: str) -> str:
    announce()
    from prunus.native.intrinsics import export

    return export(getattr(importlib.import_module(module), name), name)


@cache
def announce() -> None:
    if sys.stderr is not None:
        print("prunus: compiling the search, which is done only once ...", file=sys.stderr)


def numba_version() -> Path:
    """The file that tells Numba's versions apart. It is far quicker to read than to import."""
    spec = importlib.util.find_spec("numba")
    assert spec is not None and spec.origin is not None
    return Path(spec.origin).with_name("_version.py")
