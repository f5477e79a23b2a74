"""From LLVM's intermediate representation to machine code that can be called."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Collection, Iterable
from functools import cache
from typing import Any

import llvmlite
import llvmlite.binding as llvm

from prunus.native.cache import cached
from prunus.native.locks import guard, process_lock

_V2 = "sse3 ssse3 sse4.1 sse4.2 popcnt cx16 sahf"
_V3 = f"{_V2} avx avx2 bmi bmi2 f16c fma lzcnt movbe xsave"
_LEVELS = {"generic": "", "x86-64-v2": _V2, "x86-64-v3": _V3}
"""Kinds of processor that a cache can be built for, to be used on another machine."""
_INLINE_ONLY = llvm.Linkage.available_externally

_lock = process_lock()
guard(llvm.ffi.lib._lock._lock)  # Any thread takes it when it frees compiled code.


class Code:
    """Machine code in memory. Its addresses hold for as long as this object lives."""

    def __init__(
        self, code: bytes, exports: Collection[str], imports: Iterable[tuple[str, int]] = ()
    ) -> None:
        """`imports` gives the addresses of functions that the code names and does not hold."""
        with _lock:
            self._context = llvm.create_context()
            empty = llvm.parse_assembly("", self._context)
            empty.triple = llvm.get_process_triple()
            self._engine = llvm.create_mcjit_compiler(empty, _target_machine())
            self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
            for name, address in imports:
                llvm.add_symbol(name, address)
            self._engine.finalize_object()
            self.addresses: dict[str, int] = {
                name: self._engine.get_function_address(name) for name in exports
            }

    def __del__(self, is_finalizing: Callable[[], bool] = sys.is_finalizing) -> None:
        # The engine's module lives in the context, so the engine must go first.
        # At exit a stopped search may still be unwinding through the code, so it stays.
        if not is_finalizing() and hasattr(self, "_engine"):
            self._engine.close()


class Library(Code):
    def __init__(
        self,
        ingredients: Iterable[str],
        exports: Collection[str],
        make_ir: Callable[[], str],
        *,
        quick: bool = False,
    ) -> None:
        """Load the code for `ingredients` from the cache, or compile `make_ir()`.

        With `quick`, loops are neither unrolled nor vectorised, which about halves the wait.
        """
        with _lock:
            code = cached(key_of(ingredients, quick), lambda: compiled(make_ir(), exports, quick))
            super().__init__(code, exports)


def key_of(ingredients: Iterable[str], quick: bool = False) -> list[str]:
    """What names a library's file in the cache."""
    return [*_host(), *ingredients, *["quick"] * quick]


@cache
def _host() -> tuple[str, str, str, str]:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:
        features = ""
    cpu = llvm.get_host_cpu_name()
    if level := os.environ.get("PRUNUS_CPU"):
        _require_level(level, features.split(","))
        cpu, features = level, ""
    return llvm.get_process_triple(), cpu, features, llvmlite.__version__


def _require_level(level: str, features: list[str]) -> None:
    """Code for a level that the processor lacks would crash Python."""
    if level not in _LEVELS:
        raise ValueError(f"PRUNUS_CPU must be one of {', '.join(_LEVELS)}, not {level!r}")
    if missing := [name for name in _LEVELS[level].split() if f"+{name}" not in features]:
        raise ValueError(
            f"PRUNUS_CPU is {level}, but this processor lacks {', '.join(missing)}; "
            "generic suits any"
        )


def _target_machine() -> Any:
    triple, cpu, features, _ = _host()
    return llvm.Target.from_triple(triple).create_target_machine(
        cpu=cpu, features=features, opt=2, codemodel="jitdefault", jit=True
    )


def compiled(ir: str, exports: Collection[str], quick: bool = False) -> bytes:
    machine = _target_machine()
    context = llvm.create_context()
    with llvm.parse_assembly(ir, context) as module:
        module.triple = machine.triple
        module.data_layout = str(machine.target_data)
        for symbol in (*module.functions, *module.global_variables):
            is_imported = symbol.is_declaration or symbol.linkage == _INLINE_ONLY
            if not (is_imported or symbol.name.startswith("llvm.")):
                symbol.linkage = "external" if symbol.name in exports else "internal"
        module.verify()
        tuning = llvm.create_pipeline_tuning_options(speed_level=3)
        if quick:
            tuning.loop_unrolling = tuning.loop_vectorization = tuning.loop_interleaving = False
        builder = llvm.create_pass_builder(machine, tuning)
        builder.getModulePassManager().run(module, builder)
        _require_self_contained(module)
        return bytes(machine.emit_object(module))


def _require_self_contained(module: Any) -> None:
    """LLVM aborts the process on a symbol it cannot find, and cached code loads without Numba."""
    foreign = [
        symbol.name
        for symbol in (*module.functions, *module.global_variables)
        if symbol.is_declaration and not symbol.name.startswith("llvm.")
        if symbol.name.startswith(("numba", "NRT", "Py", "_Py", ".numba"))
    ]
    if foreign:
        raise RuntimeError(f"a kernel may not allocate or raise, but this one needs {foreign}")
