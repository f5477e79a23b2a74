"""The syntax tree of a function as it runs now, from a file or a notebook cell."""

from __future__ import annotations
import __future__

import ast
import dis
import linecache
import warnings
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType, FunctionType

Definition = ast.FunctionDef | ast.Lambda


class NoSourceError(Exception):
    """There is no text for a function, or it has been edited since the function was made."""


def syntax_of(function: FunctionType) -> Definition:
    code = function.__code__
    for refresh in (False, True):
        if refresh:
            linecache.checkcache(code.co_filename)
        text = "".join(linecache.getlines(code.co_filename, function.__globals__))
        if found := _find(text, code):
            return found
    if not text:
        raise NoSourceError(f"the source of {code.co_name}() is not available")
    raise NoSourceError(f"the source of {code.co_name}() has changed since it was loaded")


@lru_cache(maxsize=1024)
def _find(text: str, code: CodeType) -> Definition | None:
    """Find the definition, and trust it only if it compiles to the code that runs."""
    for statement in _parse(text):
        if _first_line(statement) <= code.co_firstlineno <= (statement.end_lineno or 0):
            if any(_is_same(twin, code) for twin in _compiled(statement, code)):
                return _definition(statement, code)
    return None


@lru_cache(maxsize=32)
def _parse(text: str) -> list[ast.stmt]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text).body
    except (SyntaxError, ValueError):
        return []


def _first_line(node: ast.stmt | ast.expr) -> int:
    return min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))


def _compiled(statement: ast.stmt, like: CodeType) -> Iterator[CodeType]:
    flags = like.co_flags & __future__.annotations.compiler_flag
    pending = [_compile(statement, flags)]
    while pending:
        code = pending.pop()
        pending += [constant for constant in code.co_consts if isinstance(constant, CodeType)]
        if (code.co_name, code.co_firstlineno) == (like.co_name, like.co_firstlineno):
            yield code


@lru_cache(maxsize=64)
def _compile(statement: ast.stmt, flags: int) -> CodeType:
    flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    with warnings.catch_warnings(action="ignore"):
        return compile(ast.Module([statement], []), "<rules>", "exec", flags, dont_inherit=True)


def _is_same(fresh: CodeType, running: CodeType) -> bool:
    if _was_rewritten(running):
        # pytest adds to `assert` statements, so only demand that nothing be missing.
        remaining = iter(_operations(running))
        named = (step for step in _operations(fresh) if step[0] in ("LOAD_CONST", "BINARY_OP"))
        return all(step in remaining for step in named if isinstance(step[1], int))
    return _operations(fresh) == _operations(running)


def _was_rewritten(code: CodeType) -> bool:
    inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return "@pytest_ar" in code.co_names or any(map(_was_rewritten, inner))


def _operations(code: CodeType) -> list[tuple[str, object]]:
    """The instructions, less what depends on whether a name was imported in the same file."""
    steps = [
        s
        for s in dis.get_instructions(code)
        if s.opname not in ("PUSH_NULL", "NOP", "EXTENDED_ARG")
    ]
    offsets = [step.offset for step in steps]
    operations: list[tuple[str, object]] = []
    for step in steps:
        argument = step.argval
        if isinstance(argument, CodeType):
            argument = _operations(argument)
        elif step.opcode in dis.hasjrel:
            argument = sum(offset < step.argval for offset in offsets)
        elif not isinstance(argument, int | frozenset):
            argument = repr(argument)
        operations.append(("LOAD_ATTR" if step.opname == "LOAD_METHOD" else step.opname, argument))
    return operations


def _definition(statement: ast.stmt, code: CodeType) -> Definition | None:
    candidates = [
        node
        for node in ast.walk(statement)
        if isinstance(node, ast.FunctionDef | ast.Lambda)
        if (getattr(node, "name", "<lambda>"), _first_line(node))
        == (code.co_name, code.co_firstlineno)
    ]
    if len(candidates) > 1:
        # Lambdas can share a line. Ours has the smallest body that holds all its instructions.
        spans = [(a, c, b, d) for a, b, c, d in code.co_positions() if (c or d) and a and b]
        candidates = [
            node
            for node in reversed(candidates)
            if isinstance(node, ast.Lambda) and spans and all(_holds(node.body, s) for s in spans)
        ]
    return candidates[0] if candidates else None


def _holds(node: ast.expr, span: tuple[int | None, ...]) -> bool:
    start, end = (node.lineno, node.col_offset), (node.end_lineno, node.end_col_offset)
    return start <= span[:2] and span[2:] <= end  # type: ignore[operator]
