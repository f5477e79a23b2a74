"""Syntax trees: of a text, and of a function as it runs now, from a file or a notebook cell."""

from __future__ import annotations
import __future__

import ast
import bisect
import dis
import gc
import inspect
import linecache
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from types import CodeType, FunctionType

from prunus.native.locks import process_lock

Definition = ast.FunctionDef | ast.Lambda

_INCIDENTAL = ("PUSH_NULL", "NOP", "EXTENDED_ARG")
_SYNONYMS = {"LOAD_METHOD": "LOAD_ATTR"}
_SENT: dict[str, set[str]] = {}
_PARSER = process_lock()


class NoSourceError(Exception):
    """There is no text for a function, or it has been edited since the function was made."""


def parse_module(text: str | bytes) -> ast.Module:
    with _alone_and_quiet():
        return ast.parse(text)


def parse_expression(text: str, file: str = "<unknown>") -> ast.expr:
    with _alone_and_quiet():
        return ast.parse(text.strip(), file, "eval").body


@contextmanager
def _alone_and_quiet() -> Iterator[None]:
    """Threads share the warning filters, and in early 3.11 the parser's count of its depth.

    Other libraries parse without this lock. Only a collection can let them in halfway.
    """
    with _PARSER, warnings.catch_warnings(action="ignore"):
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            yield
        finally:
            if was_collecting:
                gc.enable()


def syntax_of(function: FunctionType) -> Definition:
    return _locate(function)[1]


def text_of(function: FunctionType) -> str:
    """The whole file or cell that defines a function."""
    return _locate(function)[0]


def add_text(file: str, text: str) -> None:
    """Supply the text of a file or cell of another process, whose functions were sent here."""
    _SENT.setdefault(file, set()).add(text)


def _locate(function: FunctionType) -> tuple[str, Definition]:
    code, has_text = function.__code__, False
    for text in _texts(function):
        if found := _find(text, code):
            return text, found
        has_text |= bool(text)
    if not has_text:
        raise NoSourceError(f"the source of {code.co_name}() is not available")
    raise NoSourceError(f"the source of {code.co_name}() has changed since it was loaded")


def _texts(function: FunctionType) -> Iterator[str]:
    file = function.__code__.co_filename
    yield from tuple(_SENT.get(file, ()))
    yield "".join(_lines(function))
    linecache.checkcache(file)
    yield "".join(_lines(function))


def _lines(function: FunctionType) -> list[str]:
    lines = linecache.getlines(function.__code__.co_filename, function.__globals__)
    # From 3.13 on, what is typed at the prompt is kept apart from files.
    typed = getattr(linecache, "_getlines_from_code", None)
    return lines or (typed(function.__code__) if typed else [])


@lru_cache(maxsize=1024)
def _find(text: str, code: CodeType) -> Definition | None:
    """Find the definition, and trust it only if it compiles to the code that runs."""
    for statement in _parse(text):
        around = _first_line(statement) <= code.co_firstlineno <= (statement.end_lineno or 0)
        if around and any(_is_same(twin, code) for twin in _compiled(statement, code)):
            return _definition(statement, code)
    return None


@lru_cache(maxsize=32)
def _parse(text: str) -> list[ast.stmt]:
    try:
        return parse_module(text).body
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
    with _alone_and_quiet():
        module = ast.Module([statement], [])
        code: CodeType = compile(module, "<rules>", "exec", flags, dont_inherit=True)
    return code


def _is_same(fresh: CodeType, running: CodeType) -> bool:
    if not _was_rewritten(running):
        return _operations(fresh) == _operations(running)
    # pytest adds to `assert` statements, so only demand that no number or operator be missing.
    remaining = iter(_operations(running))
    named = (step for step in _operations(fresh) if step[0] in ("number", "BINARY_OP"))
    return _parameters(fresh) == _parameters(running) and all(step in remaining for step in named)


def _parameters(code: CodeType) -> object:
    starred = code.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS)
    count = code.co_argcount + code.co_kwonlyargcount + starred.bit_count()
    return code.co_varnames[:count], code.co_posonlyargcount, code.co_argcount, starred


def _was_rewritten(code: CodeType) -> bool:
    inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return "@pytest_ar" in code.co_names or any(map(_was_rewritten, inner))


def _operations(code: CodeType) -> list[tuple[str, object]]:
    """The instructions, less what depends on whether a name was imported in the same file."""
    steps = [step for step in dis.get_instructions(code) if step.opname not in _INCIDENTAL]
    offsets = [step.offset for step in steps]
    operations: list[tuple[str, object]] = [("parameters", _parameters(code))]
    for step in steps:
        name, argument = _SYNONYMS.get(step.opname, step.opname), step.argval
        if step.opcode in dis.hasconst and step.arg is not None:
            argument = code.co_consts[step.arg]
        if isinstance(argument, CodeType):
            argument = _operations(argument)
        elif step.opcode in dis.hasjrel:
            argument = bisect.bisect_left(offsets, argument)
        elif name == "LOAD_CONST" and type(argument) is int:
            name = "number"
        elif not isinstance(argument, frozenset):
            argument = repr(argument)
        operations.append((name, argument))
    return operations


@lru_cache(maxsize=64)
def _definitions(statement: ast.stmt) -> dict[tuple[str, int], list[Definition]]:
    """By name and first line, outer ones first."""
    found: dict[tuple[str, int], list[Definition]] = {}
    for node in ast.walk(statement):
        if isinstance(node, ast.FunctionDef | ast.Lambda):
            found.setdefault((getattr(node, "name", "<lambda>"), _first_line(node)), []).append(
                node
            )
    return found


def _definition(statement: ast.stmt, code: CodeType) -> Definition | None:
    candidates = _definitions(statement).get((code.co_name, code.co_firstlineno), [])
    if len(candidates) > 1:
        # Lambdas can share a line. Ours has the smallest body that holds all its instructions.
        spans = [
            ((line, column or 0), (end_line, end_column))
            for line, end_line, column, end_column in code.co_positions()
            if line and end_line and end_column
        ]
        candidates = [
            node
            for node in reversed(candidates)
            if isinstance(node, ast.Lambda) and spans and all(_holds(node.body, *s) for s in spans)
        ]
    return candidates[0] if candidates else None


def _holds(node: ast.expr, start: tuple[int, int], end: tuple[int, int]) -> bool:
    own_end = node.end_lineno or 0, node.end_col_offset or 0
    return (node.lineno, node.col_offset) <= start and end <= own_end
