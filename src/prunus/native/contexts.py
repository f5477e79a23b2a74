"""What Numba knows while it compiles a kernel. Only compiling imports this.

A kernel has numbers, tuples and addresses. Numba's own contexts also load the support for arrays
and strings, try it at every operator, and run the whole compiler for each `min` or `int`. These
have none of that, and are private, so that a user's own Numba functions are not affected.
"""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import base, callconv, cgutils, imputils, typing
from numba.core.typing import collections, enumdecl, mathdecl, templates  # noqa: F401
from numba.cpython import (  # noqa: F401 - importing them registers their code generators
    builtins,
    enumimpl,
    iterators,
    mathimpl,
    numbers,
    rangeobj,
    tupleobj,
)

_signatures, _generators = templates.Registry(), imputils.Registry("kernels")


class Typing(typing.Context):  # type: ignore[misc]
    def init(self) -> None:
        self._resolved: dict[Any, Any] = {}
        self._known = templates.RegistryLoader(templates.builtin_registry)

    def refresh(self) -> None:
        """Leave out what `@overload` defines, which would start Numba's own compiler."""
        for name in ("functions", "attributes"):
            getattr(_signatures, name).extend(
                filter(_is_plain, self._known.new_registrations(name))
            )
        for value, kind in self._known.new_registrations("globals"):
            if all(map(_is_plain, getattr(kind, "templates", ()))):
                _signatures.register_global(value, kind)
        for registry in (_signatures, enumdecl.registry, mathdecl.registry):
            self.install_registry(registry)

    def resolve_value_type(self, value: Any) -> Any:
        """Numba looks a function up only after an error, which is slow to make."""
        known = self._lookup_global(value) if callable(value) else None
        return super().resolve_value_type(value) if known is None else known

    def resolve_function_type(self, function: Any, arguments: Any, keywords: Any) -> Any:
        key = function, tuple(arguments), *dict(keywords).items()
        if key not in self._resolved:
            self._resolved[key] = super().resolve_function_type(function, arguments, keywords)
        return self._resolved[key]


def _is_plain(template: Any) -> bool:
    return not (hasattr(template, "_overload_func") or hasattr(template, "_definition_func"))


class _Calls:
    """C's convention. Numba's returns a status, which every caller has to check."""

    def return_value(self, builder: Any, value: Any) -> None:
        builder.ret(value)

    def return_user_exc(self, builder: Any, *_: Any, **__: Any) -> None:
        """Unless LLVM finds that this is never reached, the kernel is refused."""
        signature = ir.FunctionType(ir.VoidType(), [])
        builder.call(builder.module.declare_intrinsic("numba_raise", fnty=signature), [])
        builder.unreachable()


class Target(base.BaseContext):  # type: ignore[misc]
    call_conv = _Calls()
    error_model = callconv.NumpyErrorModel(call_conv)

    def load_additional_registries(self) -> None:
        for registry in (_generators, mathimpl.registry):
            self.install_registry(registry)

    def get_return_value(self, builder: Any, kind: Any, value: Any) -> Any:
        return value

    def add_linking_libs(self, libraries: Any) -> None:
        pass


def _built_in(function: Any, result: Callable[..., Any], *pattern: Any) -> Callable[[Any], Any]:
    """Decorate the code generator of a built-in. `result` gives its type, or `None` to pass."""

    class Template(templates.AbstractTemplate):  # type: ignore[misc]
        key, prefer_literal = function, types.IntegerLiteral in pattern

        def generic(self, arguments: Any, keywords: Any) -> Any:
            kind = None if keywords else result(self.context, *arguments)
            return None if kind is None else kind(*arguments)

    _signatures.register_global(function, types.Function(Template))
    decorator: Callable[[Any], Any] = _generators.lower(function, *pattern)
    return decorator


def _common(context: Any, *kinds: Any) -> Any:
    """The type that holds all these numbers, which may come in one tuple."""
    kinds = tuple(kinds[0]) if isinstance(kinds[0], types.BaseTuple) and not kinds[1:] else kinds
    common = context.unify_types(*map(types.unliteral, kinds))
    return common if isinstance(common, types.Number | types.Boolean) else None


def _extreme(beats: Any, context: Any, builder: Any, signature: Any, values: Any) -> Any:
    kinds = signature.args
    if isinstance(kinds[0], types.BaseTuple):
        kinds, values = kinds[0], cgutils.unpack_tuple(builder, values[0])
    return builtins.do_minmax(context, builder, kinds, values, beats)


_built_in(min, _common, types.VarArg(types.Any))(functools.partial(_extreme, operator.lt))
_built_in(max, _common, types.VarArg(types.Any))(functools.partial(_extreme, operator.gt))


@_built_in(int, lambda context, kind: _common(context, kind) and types.int64, types.Number)
@_generators.lower(int, types.Boolean)  # type: ignore[untyped-decorator]
def _int(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return context.cast(builder, values[0], signature.args[0], types.int64)


def _item_type(context: Any, whole: Any, index: Any) -> Any:
    is_fixed = isinstance(whole, types.BaseTuple) and isinstance(index, types.IntegerLiteral)
    return whole[index.literal_value] if is_fixed else None


@_built_in(operator.getitem, _item_type, types.BaseTuple, types.IntegerLiteral)
def _item(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    whole, index = signature.args
    return builder.extract_value(values[0], index.literal_value % len(whole))


def _is_in_type(context: Any, whole: Any, item: Any) -> Any:
    is_numeric = isinstance(whole, types.BaseTuple) and _common(context, item, *whole)
    return types.boolean if is_numeric else None


@_built_in(operator.contains, _is_in_type, types.BaseTuple, types.Any)
def _is_in(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    whole, item = signature.args
    pairs = zip(whole, cgutils.unpack_tuple(builder, values[0]), strict=True)
    tests = [
        context.generic_compare(builder, operator.eq, (k, item), (x, values[1])) for k, x in pairs
    ]
    return functools.reduce(builder.or_, tests)
