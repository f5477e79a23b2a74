"""Having Numba translate each function alone, and linking the results. Only compiling imports this.

A function's annotations are all that its callers need, so each is translated once. It goes through
only four of Numba's stages: bytecode, SSA form, type inference and lowering. The others serve parts
of Python that a kernel lacks, or optimise what `machine` will optimise anyway.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import nullcontext
from functools import cache
from types import SimpleNamespace
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import bytecode, cgutils, debuginfo, interpreter, ir_utils, lowering, ssa, typeinfer
from numba.core import ir as steps
from numba.core.compiler_lock import global_compiler_lock

from prunus.native import structs
from prunus.native.contexts import Target, Typing
from prunus.native.locks import guard
from prunus.native.lowering import define, signature_of, teach_struct

guard(global_compiler_lock._lock)

_SYMBOL = re.compile(r'@"([^"]+)"')
_module = ir.Module()
"""Declares all that this process has translated. The bodies are far smaller as `_texts`."""
_texts: dict[str, str] = {}


class _Target(Target):
    def compile_internal(self, builder: Any, function: Any, signature: Any, values: Any) -> Any:
        """For what Numba itself writes in Python, such as `**`."""
        return builder.call(_translated(function, signature), values)


_typing = Typing()
_target = _Target(_typing, "cpu")


def export(parts: Sequence[Any], name: str) -> str:
    """The LLVM IR of the first part, callable from C as `name`. It refers only to the others."""
    with global_compiler_lock:
        for part in parts[1:]:
            _teach(part)
        _target.refresh()
        entry = _translated(parts[0], types.int64(*signature_of(parts[0]).args))
        texts, needed = [], [entry.name]
        for symbol in needed:
            texts.append(text := _texts.get(symbol) or str(_module.get_global(symbol)))
            needed += [each for each in dict.fromkeys(_SYMBOL.findall(text)) if each not in needed]
        texts += map(str, _module.metadata)
    return "\n".join(texts).replace(f'@"{entry.name}"', f'@"{name}"')


@cache
def _teach(part: Any) -> None:
    if structs.is_struct(part):
        teach_struct(part)
        return
    own = signature_of(part)

    def call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.call(_translated(part, own), values)

    define(part, lambda *_: own, *own.args)(call)


@cache
def _translated(function: Any, signature: Any) -> Any:
    identity = bytecode.FunctionIdentity.from_function(function)
    code = _Interpreter(identity).interpret(bytecode.ByteCode(identity))
    code = ssa.reconstruct_ssa(code)
    code._definitions = ir_utils.build_definitions(code.blocks)
    facts = _inferred(code, signature)
    result, *parameters = map(_target.get_value_type, (signature.return_type, *signature.args))
    name = _module.get_unique_name(f"{function.__module__}.{function.__name__}")
    translation = ir.Function(_module, ir.FunctionType(result, parameters), name)
    translation.attributes.add("nounwind")
    if getattr(function, "native", "") == "inline":
        translation.attributes.add("alwaysinline")
    _Lower(code, facts, translation).lower()
    _texts[name] = str(translation)
    translation.blocks.clear()
    return translation


def _inferred(code: Any, signature: Any) -> Any:
    unheeded = SimpleNamespace(catch_warnings=lambda **_: nullcontext())
    inferer = _Inferer(_typing, code, unheeded)
    with _typing.callstack.register(_target.target, inferer, code.func_id, signature.args):
        for index, (name, kind) in enumerate(zip(code.arg_names, signature.args, strict=True)):
            inferer.seed_argument(name, index, kind)
        inferer.seed_return(signature.return_type)
        inferer.build_constraint()
        inferer.propagate()
        variables, result, calls = inferer.unify()
    return SimpleNamespace(typemap=variables, restype=result, calltypes=calls)


class _Interpreter(interpreter.Interpreter):  # type: ignore[misc]
    def post_process(self, peepholes: Any, code: Any) -> Any:
        """These are for `with`, dicts and starred arguments."""
        return code


class _Inferer(typeinfer.TypeInferer):  # type: ignore[misc]
    def typeof_global(self, step: Any, target: Any, name: Any) -> None:
        """Numba would try each function as a literal, and fail slowly."""
        if callable(name.value):
            self.lock_type(target.name, self.resolve_value_type(step, name.value), loc=step.loc)
        else:
            super().typeof_global(step, target, name)

    def constrain_statement(self, step: Any) -> None:
        if not isinstance(step, steps.Raise):
            super().constrain_statement(step)


class _Lower(lowering.Lower):  # type: ignore[misc]
    """With no references to count, a variable in SSA form is simply one of LLVM's values."""

    def __init__(self, code: Any, facts: Any, function: Any) -> None:
        self.context, self.func_ir, self.fndesc, self.function = _target, code, facts, function
        self.generator_info, self.fnargs, self.module = None, function.args, _module
        self.debuginfo = debuginfo.DummyDIBuilder(_module, "", _target, False)
        self.defn_loc = code.loc
        self.builder = ir.IRBuilder(function.append_basic_block())
        self._values: dict[str, Any] = {}

    def lower(self) -> None:
        blocks, builder = self.func_ir.blocks, self.builder
        order = ir_utils.find_topo_order(blocks)
        self.blkmap = {label: self.function.append_basic_block() for label in order}
        slots, owed = self._slots_for_phis()
        builder.branch(self.blkmap[order[0]])
        for label in order:
            builder.position_at_end(self.blkmap[label])
            for step in blocks[label].body:
                self.loc = step.loc
                for name, value in owed[label] if step.is_terminator else ():
                    builder.store(self._cast_var(value, self.typeof(name)), slots[name])
                if isinstance(step, steps.Raise):
                    self.context.call_conv.return_user_exc(builder)
                elif not isinstance(step, steps.Assign):
                    self.lower_inst(step)
                elif (name := step.target.name) in slots:
                    self._values[name] = builder.load(slots[name])
                else:
                    self._values[name] = self.lower_assign(self.typeof(name), step)

    def _slots_for_phis(self) -> tuple[dict[str, Any], dict[int, list[tuple[str, Any]]]]:
        """A place for each phi's value, and what each block must put there before it jumps."""
        slots, owed = {}, defaultdict[int, list[tuple[str, Any]]](list)
        for block in self.func_ir.blocks.values():
            for step in block.find_insts(steps.Assign):
                if isinstance(phi := step.value, steps.Expr) and phi.op == "phi":
                    kind = self.context.get_value_type(self.typeof(name := step.target.name))
                    slots[name] = cgutils.alloca_once(self.builder, kind)
                    for origin, value in zip(phi.incoming_blocks, phi.incoming_values, strict=True):
                        owed[origin] += [] if value is steps.UNDEFINED else [(name, value)]
        return slots, owed

    def loadvar(self, name: str) -> Any:
        return self._values[name]

    def lower_expr(self, result: Any, expression: Any) -> Any:
        """A field's value is named after it, which is how `specialising` finds it."""
        value = super().lower_expr(result, expression)
        if expression.op == "getattr":
            struct: Any = getattr(self.typeof(expression.value.name), "target", None)
            if structs.is_struct(struct) and expression.attr in struct.FIELDS:
                value.name = f"{struct.FIELDS[expression.attr].owner}.{expression.attr}"
        return value

    def lower_binop(self, result: Any, expression: Any, operation: Any) -> Any:
        """Numba would first try three ways to fold constants, and resolve the types again."""
        signature, operands = self.fndesc.calltypes[expression], (expression.lhs, expression.rhs)
        generate = self.context.get_function(operation, signature)
        value = generate(self.builder, [*map(self._cast_var, operands, signature.args)])
        return self.context.cast(self.builder, value, signature.return_type, result)

    def notify_loc(self, *_: Any) -> None:
        """A user's settings for coverage and debugging must not reach the shared cache."""

    debug_print = notify_loc
