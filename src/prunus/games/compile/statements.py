"""Statements."""

from __future__ import annotations

import ast
import sys
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, NoReturn

import numpy as np

from prunus.games.compile import attributes, iteration, operators, subscripts, views
from prunus.games.compile.expressions import OPERATORS, closure, evaluate, read_only, test
from prunus.games.compile.flow import Label
from prunus.games.compile.signals import UnsupportedError
from prunus.games.compile.values import NONE, Const, Slice, Tuple, Value, types_of

if TYPE_CHECKING:
    from prunus.games.compile.translator import Translator

_CURES: dict[type[ast.stmt], tuple[str, str]] = {
    ast.Try: ("try", "test the condition with `if`"),
    ast.With: ("with", "write out what it does"),
    ast.Global: ("global", "keep what changes in an attribute"),
    ast.ClassDef: ("class", "define it outside the function"),
    ast.Delete: ("del", "use pop(), or leave the variable be"),
}


def execute(t: Translator, statements: Sequence[ast.stmt]) -> None:
    for statement in statements:
        t.locate(statement)
        _execute(t, statement)


def _execute(t: Translator, node: ast.stmt) -> None:
    match node:
        case ast.Expr(value=ast.YieldFrom(value=source)) if on_yield := t.here.on_yield:
            iteration.iterate(t, read_only(t, source), on_yield)
        case ast.Expr(value=source):
            evaluate(t, source)
        case ast.Assign(targets=targets, value=source):
            value = evaluate(t, source)
            for target in targets:
                bind(t, target, value)
        case ast.AnnAssign(target=target, value=source):
            if source:
                bind(t, target, evaluate(t, source))
        case ast.AugAssign():
            _augment(t, node)
        case ast.Return(value=source) if on_return := t.here.on_return:
            _return(t, source, on_return)
        case ast.If(test=condition, body=body, orelse=otherwise):
            t.choose(test(t, condition), lambda: execute(t, body), lambda: execute(t, otherwise))
        case ast.For():
            _for(t, node)
        case ast.While():
            _while(t, node)
        case ast.Break() | ast.Continue():
            t.jump(t.here.loops[-1][isinstance(node, ast.Continue)])
        case ast.Match():
            _match(t, node)
        case ast.Raise():
            t.fail()
        case ast.Assert(test=condition):
            if __debug__:
                t.require(test(t, condition))
        case ast.FunctionDef(name=name, decorator_list=[]):
            t.assign(name, closure(t, node))
        case ast.Import(names=[alias]) if "." not in alias.name and alias.name in sys.modules:
            t.assign(alias.asname or alias.name, Const(sys.modules[alias.name]))
        case ast.ImportFrom(module=module, names=aliases, level=0) if module in sys.modules:
            for alias in aliases:
                t.assign(
                    alias.asname or alias.name, t.attribute(Const(sys.modules[module]), alias.name)
                )
        case ast.Delete(targets=[ast.Subscript(value=items, slice=at)]) if not isinstance(
            at, ast.Slice
        ):
            t.call(t.attribute(evaluate(t, items), "pop"), evaluate(t, at))
        case ast.Pass() | ast.Nonlocal():
            pass
        case _:
            default = ast.unparse(node).split("\n")[0], "move it out of the rules"
            keyword, cure = _CURES.get(type(node), default)
            raise UnsupportedError(f"`{keyword}` does not compile", cure)


def _return(t: Translator, source: ast.expr | None, on_return: Callable[[Value], NoReturn]) -> None:
    """Return from each arm of a conditional, so that a hook can take their values apart."""
    if isinstance(source, ast.IfExp):
        arms = (partial(_return, t, arm, on_return) for arm in (source.body, source.orelse))
        t.choose(test(t, source.test), *arms)
    else:
        on_return(evaluate(t, source) if source else NONE)


def bind(t: Translator, target: ast.expr, value: Value) -> None:
    match target:
        case ast.Name(id=name):
            t.assign(name, value)
        case ast.Attribute(value=owner, attr=name):
            attributes.set_attribute(t, evaluate(t, owner), t.here.mangled(name), value)
        case ast.Subscript(value=container, slice=key):
            subscripts.set_item(t, evaluate(t, container), evaluate(t, key), value)
        case ast.Tuple(elts=targets) | ast.List(elts=targets):
            items = t.split(value, lambda option: Tuple(tuple(_unpack(t, option, targets))))
            assert isinstance(items, Tuple)
            for part, item in zip(targets, items.items, strict=True):
                bind(t, part.value if isinstance(part, ast.Starred) else part, item)


def _unpack(t: Translator, value: Value, targets: Sequence[ast.expr]) -> Sequence[Value]:
    star = next((at for at, part in enumerate(targets) if isinstance(part, ast.Starred)), None)
    if star is None:
        return iteration.unpack(t, value, len(targets))
    items, after = iteration.collect(t, value, list), len(targets) - star - 1
    t.require(
        operators.truth(
            t, operators.compare(t, "ge", t.call(Const(len), items), Const(len(targets) - 1))
        )
    )
    keys: list[Value] = [*map(Const, range(star)), Slice(Const(star), Const(-after or None), 1)]
    return [subscripts.get_item(t, items, key) for key in (*keys, *map(Const, range(-after, 0)))]


def _augment(t: Translator, node: ast.AugAssign) -> None:
    def updated(old: Value) -> Value:
        operand = evaluate(t, node.value)
        return t.split(old, lambda option: _in_place(t, OPERATORS[type(node.op)], option, operand))

    match node.target:
        case ast.Name(id=name):
            t.assign(name, updated(t.look_up(name)))
        case ast.Attribute(value=source, attr=name):
            owner, name = evaluate(t, source), t.here.mangled(name)
            old = t.attribute(owner, name)
            if (new := updated(old)) is not old:
                attributes.set_attribute(t, owner, name, new)
        case ast.Subscript(value=source, slice=index):
            container, key = evaluate(t, source), evaluate(t, index)
            subscripts.set_item(t, container, key, updated(subscripts.get_item(t, container, key)))


def _in_place(t: Translator, name: str, old: Value, operand: Value) -> Value:
    if method := t.special(old, f"__i{name.rstrip('_')}__"):
        return t.call(method, operand)
    if types_of(old) == {list} and name == "add":
        t.call(t.attribute(old, "extend"), operand)
    elif types_of(old) == {np.ndarray}:
        result = operators.binary(t, name, old, operand)
        t.require(views.may_overwrite(old, result))
        subscripts.set_item(t, old, Tuple(()), result)
    elif types_of(old) <= {list, set, dict}:
        if isinstance(old, Const):
            t.change_constant(old.obj)
        raise UnsupportedError("this operator does not compile for a list", "assign a new list")
    else:
        return operators.binary(t, name, old, operand)
    return old


def _turn(t: Translator, end: Label, body: Sequence[ast.stmt]) -> None:
    loops = t.here.loops

    def run(again: Label) -> None:
        loops.append((end, again))
        try:
            execute(t, body)
        finally:
            loops.pop()

    t.region(run)


def _for(t: Translator, node: ast.For) -> None:
    def whole(end: Label) -> None:
        def turn(item: Value) -> None:
            t.locate(node)
            bind(t, node.target, item)
            _turn(t, end, node.body)

        iteration.iterate(t, read_only(t, node.iter), turn)
        execute(t, node.orelse)

    t.region(whole)


def _while(t: Translator, node: ast.While) -> None:
    def whole(end: Label) -> None:
        def turn(done: Label) -> None:
            t.locate(node)
            t.leave_if(t.f.negate(test(t, node.test)), done)
            t.heed_stop()
            _turn(t, end, node.body)

        t.region(lambda done: t.loop(lambda: turn(done)))
        execute(t, node.orelse)

    t.region(whole)


def _match(t: Translator, node: ast.Match) -> None:
    subject = evaluate(t, node.subject)

    def attempt(case: ast.match_case, end: Label, missed: Label) -> None:
        captures = _pattern(t, case.pattern, subject, missed)
        for name, value in captures.items():
            t.assign(name, value)
        if case.guard:
            t.leave_if(t.f.negate(test(t, case.guard)), missed)
        execute(t, case.body)
        t.jump(end)

    def whole(end: Label) -> None:
        for case in node.cases:
            t.region(partial(attempt, case, end))

    t.region(whole)


def _pattern(
    t: Translator, pattern: ast.pattern, subject: Value, missed: Label
) -> dict[str, Value]:
    """Jump to `missed` unless a pattern matches, and return what it captures."""
    match pattern:
        case ast.MatchValue(value=value):
            t.leave_if(t.f.negate(t.equal(subject, evaluate(t, value))), missed)
            return {}
        case ast.MatchSingleton(value=obj):
            t.leave_if(t.f.negate(operators.identical(t, subject, Const(obj))), missed)
            return {}
        case ast.MatchAs(pattern=inner, name=name):
            captures = _pattern(t, inner, subject, missed) if inner else {}
            return captures | {name: subject} if name else captures
        case ast.MatchOr(patterns=choices) if all(isinstance(c, ast.MatchValue) for c in choices):
            values = [
                evaluate(t, choice.value)
                for choice in choices
                if isinstance(choice, ast.MatchValue)
            ]
            t.leave_if(t.f.negate(operators.contains(t, Tuple(tuple(values)), subject)), missed)
            return {}
        case ast.MatchSequence(patterns=parts) if not any(
            isinstance(p, ast.MatchStar) for p in parts
        ):

            def items_of(option: Value) -> Value:
                t.leave_if(
                    not all(issubclass(c, list | tuple | range) for c in types_of(option)), missed
                )
                t.leave_if(
                    t.f.negate(t.equal(t.call(Const(len), option), Const(len(parts)))), missed
                )
                return Tuple(tuple(iteration.unpack(t, option, len(parts))))

            pairs = zip(
                parts, iteration.unpack(t, t.split(subject, items_of), len(parts)), strict=True
            )
            return {
                k: v for part, item in pairs for k, v in _pattern(t, part, item, missed).items()
            }
    raise UnsupportedError(f"the pattern `{ast.unparse(pattern)}` does not compile", "use `if`")
