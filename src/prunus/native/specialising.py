"""Compiling a kernel again, for known values of a record's fields.

Each read of such a field becomes a constant, so LLVM drops the branches that are not taken. Where
the field holds the address of a function whose IR is known, that function can then be inlined.
Its address stays what it was, since a kernel may store it or compare it.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm

from prunus.native import background, cache, machine
from prunus.native.kernel import Kernel, ingredients_of, ir_of, loaded_at
from prunus.native.primitives import float_to_bits

_ENTRY, _IMPORTED = "kernel.entry", "prunus.imported."
_READ = re.compile(r'^(  %"(\w[\w.]*?)(?:\.\d+)?" = ).*$', re.MULTILINE)
_WRITE = re.compile(r"^  store .*!tbaa (!\d+)$", re.MULTILINE)
_NODE = re.compile(r'^(!\d+) = !\{ (?:!"([^"]*)"|(!\d+))', re.MULTILINE)

Constant = int | float | str | tuple[int | str, ...]
"""A string is the address of the function of that name, and a tuple is an array."""


@dataclass(frozen=True)
class _Recipe:
    """All that the code depends on. It holds no address, so it serves any process."""

    kernels: dict[str, Any]
    text: str
    constants: dict[str, Constant]
    callees: list[str]

    def key(self) -> list[str]:
        parts = [part for each in self.kernels.values() for part in ingredients_of(each)]
        own = Path(__file__).read_text(encoding="utf-8")
        return machine.key_of([*parts, own, self.text, repr(([*self.kernels], self.constants))])

    def build(self) -> None:
        cache.cached(self.key(), lambda: machine.compiled(self._ir(), [_ENTRY]))

    def _ir(self) -> str:
        texts = {name: ir_of(function, name) for name, function in self.kernels.items()}
        written = {field for text in texts.values() for field in _written(text)}
        constants = {field: x for field, x in self.constants.items() if field not in written}
        imports = "".join(f'\ndeclare void @"{_IMPORTED}{name}"()' for name in self.callees)
        parse = partial(llvm.parse_assembly, context=llvm.create_context())
        with parse(self.text) as whole:
            for name, text in texts.items():
                module = parse(_with_constants(text, constants) + imports)
                for function in module.functions:
                    if not function.is_declaration and function.name != name:
                        function.linkage = "internal"  # Two kernels may share a helper.
                whole.link_in(module)
            for name in self.callees:
                kinds = [str(each.type) for each in whole.get_function(name).arguments]
                whole.link_in(parse(_forwarder(name, kinds, inlines=name not in texts)))
            return str(whole)


class Specialised(Kernel):
    """It may be called only with a record whose fields have the values that it was made for."""

    def __init__(self, kernel: Kernel, code: machine.Code) -> None:
        self.function, self._code = kernel.function, code
        self._point_to(code.addresses[_ENTRY], kernel.function.__code__.co_argcount)


class Specialiser:
    def __init__(self, kernel: Kernel, struct: Any, text: str, functions: dict[str, int]) -> None:
        """`text` is the IR of the `functions`, whose machine code is at these addresses."""
        self._kernel, self._struct, self._text = kernel, struct, text
        self._names = {address: name for name, address in functions.items()}
        self._kernels = {_ENTRY: kernel.function}
        self._constants: dict[str, Constant] = {}
        self._imports: dict[str, int] = {}

    def fix(self, name: str, value: Constant) -> None:
        """Take a field to have this value, unless the kernel itself assigns to it."""
        self._constants[f"{self._struct.FIELDS[name].owner}.{name}"] = value

    def fix_address(self, name: str, address: int | tuple[int, ...]) -> None:
        """Likewise for a field or an array that is 0, one of the `functions`, or a kernel."""
        if isinstance(address, int):
            if (callee := self._callee(address)) is not None:
                self.fix(name, callee)
        elif None not in (callees := [*map(self._callee, address)]):
            self.fix(name, tuple(each or 0 for each in callees))

    def _callee(self, address: int) -> int | str | None:
        if kernel := loaded_at(address):
            name = _ENTRY if kernel is self._kernel else f"kernel.{kernel.function.__name__}"
            if self._kernels.setdefault(name, kernel.function) is not kernel.function:
                return None
        elif not (name := self._names.get(address, "")):
            return None if address else 0
        self._imports[name] = address
        return name

    def load(self, *, may_build: bool) -> Kernel | None:
        """From the cache. With `may_build`, first wait for another process to put it there."""
        recipe = _Recipe(self._kernels, self._text, self._constants, [*self._imports])
        path = cache.path_for(recipe.key())
        if (code := cache.used(path)) is None and may_build:
            wait = background.start(recipe.build, yields=True)
            wait()
            code = cache.read(path)
        if code is None:
            return None
        imports = [(_IMPORTED + name, address) for name, address in self._imports.items()]
        return Specialised(self._kernel, machine.Code(code, [_ENTRY], imports))


def _written(text: str) -> set[str]:
    """The fields that a kernel assigns to. A store's alias tag refers to a node that names one."""
    nodes = {node: name or first for node, name, first in _NODE.findall(text)}
    return {nodes[nodes[tag]] for tag in _WRITE.findall(text)}


def _with_constants(text: str, constants: dict[str, Constant]) -> str:
    def read(match: re.Match[str]) -> str:
        start, field = match.groups()
        if (value := constants.get(field)) is None:
            return match[0]
        if isinstance(value, tuple):
            return f'{start}ptrtoint ptr @"{field}" to i64'
        return f"{start}bitcast {_word(value)} to {'double' if isinstance(value, float) else 'i64'}"

    arrays = [
        f'@"{field}" = internal constant [{len(row)} x i64] [{", ".join(map(_word, row))}]'
        for field, row in constants.items()
        if isinstance(row, tuple)
    ]
    return "\n".join([_READ.sub(read, text), *arrays])


def _word(value: float | str) -> str:
    if isinstance(value, str):
        return f'i64 ptrtoint (ptr @"{_IMPORTED}{value}" to i64)'
    return f"i64 {float_to_bits(value) if isinstance(value, float) else value}"


def _forwarder(name: str, kinds: list[str], *, inlines: bool) -> str:
    """A body for an imported function, which serves only to be inlined. `invoke` passes words."""
    casts = [
        f"%a{at} = {'inttoptr' if kind == 'ptr' else 'bitcast'} i64 %w{at} to {kind}"
        for at, kind in enumerate(kinds)
    ]
    words = ", ".join(f"i64 %w{at}" for at in range(len(kinds)))
    arguments = ", ".join(f"{kind} %a{at}" for at, kind in enumerate(kinds))
    return f"""
        declare i64 @"{name}"({", ".join(kinds)})
        define available_externally i64 @"{_IMPORTED}{name}"({words}) alwaysinline {{
          {" ".join(casts)}
          %result = call i64 @"{name}"({arguments}) {"alwaysinline" * inlines}
          ret i64 %result
        }}"""
