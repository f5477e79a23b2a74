"""The second tier of compilation: a kernel built together with one game's rules and settings.

A kernel that has run long enough with the same rules and settings is specialised for them, in the
background. Both tiers do exactly the same, so either may take over from the other at any call.
"""

from __future__ import annotations

import atexit
import math
import threading
import time
import weakref
from operator import attrgetter
from typing import Any

from prunus.games.core import abi
from prunus.games.search.codegen.program import Program
from prunus.games.search.runtime.worker import Worker
from prunus.native import background
from prunus.native.kernel import Kernel
from prunus.native.locks import process_lock
from prunus.native.specialising import Specialiser

LOAD_AFTER, BUILD_AFTER = 0.03, 1.0
"""Seconds of searching, in all calls together. A build takes about two on an idle core."""
FEW_NODES = 5000
"""A search's first passes are too short to repay looking for other code."""
_LONGEST_RULES = 2000
"""Lines of IR. Longer rules take most of the time themselves, and gain nothing."""

_SETTINGS = (
    *(name for name in abi.Worker.FIELDS if name.startswith("use_")),
    *("move_size", "width", "hero", "scale", "best_win", "swing", "tie", "repeats"),
    *("source", "knows_quiet", "trust_table", "threads"),
)
_OPTIONAL = ("table", "past", "chaser")
"""Fields that count as settings only while they are 0."""
_HOOKS = ("advance", "inspect", "prioritise", "estimate", "observe", "recurse")
_settings, _optional, _hooks = (attrgetter(*names) for names in (_SETTINGS, _OPTIONAL, _HOOKS))

_lock = process_lock()
_variants: weakref.WeakKeyDictionary[Program, dict[Any, _Variant]] = weakref.WeakKeyDictionary()


def run(worker: Worker, kernel: Kernel, *arguments: int) -> int:
    """Do as `worker.run` does, in the fastest code that there is by now.

    Nothing but the kernel may change the worker's settings meanwhile.
    """
    program, shared = getattr(worker.rules, "program", None), worker.shared
    if shared.nodes < FEW_NODES or program is None or program.lines > _LONGEST_RULES:
        return worker.run(kernel, *arguments)
    hooks = *_hooks(shared), tuple(shared.lists[:])
    key = kernel, _settings(shared), tuple(map(bool, _optional(shared))), hooks
    variants = _variants.setdefault(program, {})
    variant = variants.get(key) or variants.setdefault(key, _Variant(*key))
    if variant.fast is not None:
        return worker.run(variant.fast, *arguments)
    return variant.run_generic(program, worker, arguments)


class _Variant:
    """One kernel with one set of values in the worker."""

    loader: threading.Thread | None = None
    """There is only one at a time, so that builds never take more than a core."""

    def __init__(self, kernel: Kernel, settings: Any, are_set: Any, hooks: Any) -> None:
        self._kernel, self._hooks = kernel, dict(zip((*_HOOKS, "lists"), hooks, strict=True))
        self._constants = dict(zip(_SETTINGS, settings, strict=True))
        self._constants |= {name: 0 for name, x in zip(_OPTIONAL, are_set, strict=True) if not x}
        self._seconds, self._due = 0.0, LOAD_AFTER
        self._running: set[Worker] = set()
        self.fast: Kernel | None = None

    def run_generic(self, program: Program, worker: Worker, arguments: tuple[int, ...]) -> int:
        start = time.perf_counter()
        try:
            with _lock:
                self._running.add(worker)
                if self._seconds >= self._due:
                    self._start_loading(program)
            return worker.run(self._kernel, *arguments)
        finally:
            with _lock:
                self._running.discard(worker)
                worker.shared.recurse = self._hooks["recurse"]
                self._seconds += time.perf_counter() - start

    def _start_loading(self, program: Program) -> None:
        if _Variant.loader is None or not _Variant.loader.is_alive():
            may_build = self._seconds >= BUILD_AFTER
            self._due = math.inf if may_build else BUILD_AFTER
            _Variant.loader = threading.Thread(
                target=self._load, args=(program, may_build), daemon=True
            )
            _Variant.loader.start()

    def _load(self, program: Program, may_build: bool) -> None:
        specialiser = Specialiser(self._kernel, abi.Worker, program.text, program.library.addresses)
        for name, value in self._constants.items():
            specialiser.fix(name, value)
        for name, address in self._hooks.items():
            specialiser.fix_address(name, address)
        if (fast := specialiser.load(may_build=may_build)) is None:
            return
        with _lock:
            self.fast, self._due = fast, math.inf
            if self._hooks["recurse"] == self._kernel.address:
                for worker in self._running:  # A long pass goes over at its next recursive call.
                    worker.shared.recurse = fast.address


def wait() -> None:
    """Until the code that is being built or loaded is ready."""
    if _Variant.loader is not None:
        _Variant.loader.join()


@atexit.register
def _finish() -> None:
    """LLVM must not be loading code while the process ends."""
    background.end_all()
    wait()
