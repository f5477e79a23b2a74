"""From the text of a FlatZinc file to a `Program`."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from prunus.csp.formats.flatzinc.predicates import mistake_in
from prunus.csp.formats.flatzinc.program import (
    BOOLEANS,
    INTEGERS,
    MAX_VARIABLES,
    Annotation,
    Call,
    Constants,
    Domain,
    Output,
    Program,
    Var,
    is_within,
)
from prunus.csp.formats.flatzinc.shortcuts import Shortcuts
from prunus.csp.formats.flatzinc.tokens import Tokens
from prunus.csp.formats.source import FormatError, Source

_REFUSALS = {
    "float": "is a float variable. Prunus solves for integers and Booleans only: "
    "scale the model to whole numbers, or use another solver",
    "set": "is a set variable. Compile the model with `minizinc --solver prunus`, "
    "which turns sets into Booleans",
}
_CONSTANTS = {
    "bool": (bool,),
    "int": (int,),
    "float": (float, int),
    "set": (range, frozenset, tuple),
}
_ITEMS = "'var', 'array', 'constraint', 'solve', 'predicate' or a type"


class _Type(NamedTuple):
    kind: str
    variable: bool
    domain: Domain = INTEGERS


def parse(source: Source) -> Program:
    try:
        return _Parser(source).run()
    except FormatError:
        if source.path.lower().endswith(".mzn"):
            advice = "it is MiniZinc, not FlatZinc; run it with `minizinc --solver prunus`"
            raise source.error(advice) from None
        raise


class _Parser:
    def __init__(self, source: Source) -> None:
        self._tokens = Tokens(source)
        self._program = Program(source)

    def run(self) -> Program:
        tokens, solved = self._tokens, False
        shortcuts = Shortcuts(tokens, self._program)
        shortcuts.read()
        while tokens.load_item():
            if solved:
                raise tokens.unexpected("nothing after the solve item")
            if tokens.accept("constraint"):
                self._constraint()
            elif tokens.accept("predicate"):
                tokens.name()
                tokens.skip_brackets()  # What a predicate means does not depend on its declaration.
            elif solved := tokens.accept("solve"):
                self._solve()
            else:
                self._declaration()
            tokens.expect(";")
            if not solved:
                shortcuts.read()
        if not solved:
            raise tokens.error("the file ends without a solve item")
        return self._program

    def _constraint(self) -> None:
        tokens = self._tokens
        name = tokens.name()
        tokens.expect("(")
        call = Call(name, tokens.values(")"), tokens.line)
        if (mistake := mistake_in(call)) is not None:
            raise tokens.error(mistake)
        for annotation in tokens.annotations():
            match annotation:
                case ("defines_var", [Var() as defined]):
                    call.defines = defined
        self._program.constraints.append(call)

    def _solve(self) -> None:
        tokens, program = self._tokens, self._program
        program.search = tokens.annotations()
        if tokens.next not in ("satisfy", "minimize", "maximize"):
            raise tokens.unexpected("'satisfy', 'minimize' or 'maximize'")
        program.goal = tokens.name()
        if program.goal != "satisfy":
            program.objective = tokens.value()
            if not isinstance(program.objective, Var | int):
                raise tokens.error("the objective must be an integer; floats are not supported")

    def _declaration(self) -> None:
        tokens = self._tokens
        length = self._length() if tokens.accept("array") else None
        declared = self._type()
        tokens.expect(":")
        name = tokens.name()
        if name in tokens.known:
            raise tokens.error(f"{name} is declared twice")
        notes = {note.name: note for note in tokens.annotations()}
        if tokens.accept("="):
            members = self._assigned(name, declared, length)
        else:
            members = self._fresh(name, declared, length, "var_is_introduced" in notes)
        tokens.known[name] = members[0] if length is None else members
        if note := notes.get("output_var" if length is None else "output_array"):
            axes = None if length is None else self._axes(name, note, length)
            self._program.outputs.append(Output(name, members, declared.kind == "bool", axes))

    def _length(self) -> int:
        self._tokens.expect("[")
        indices = self._tokens.value()
        if not isinstance(indices, range) or (indices and indices.start != 1):
            raise self._tokens.error("the index set of an array must be 1..n")
        self._tokens.expect("]", "of")
        return max(0, indices.stop - indices.start)

    def _type(self) -> _Type:
        tokens = self._tokens
        variable = tokens.accept("var")
        if not tokens.accept("set"):
            return self._scalar_type(variable)
        tokens.expect("of")
        self._scalar_type(True)
        return _Type("set", variable)

    def _scalar_type(self, variable: bool) -> _Type:
        tokens = self._tokens
        if tokens.next in ("bool", "int", "float"):
            kind = tokens.name()
            return _Type(kind, variable, BOOLEANS if kind == "bool" else INTEGERS)
        if not variable and tokens.next.isidentifier():
            raise tokens.unexpected(f"FlatZinc, whose items start with {_ITEMS}")
        domain = tokens.value()
        if isinstance(domain, tuple):
            return _Type("float", variable)
        if not isinstance(domain, range | frozenset):
            raise tokens.error("a type must be bool, int, a range or a set")
        return _Type("int", variable, domain)

    def _fresh(self, name: str, declared: _Type, length: int | None, introduced: bool) -> list[Any]:
        if not declared.variable:
            raise self._tokens.error(f"the parameter {name} has no value")
        if declared.kind in _REFUSALS:
            raise self._tokens.error(f"{name} {_REFUSALS[declared.kind]}")
        if len(self._program.variables) + (length or 1) > MAX_VARIABLES:
            raise self._tokens.error(f"there are more than {MAX_VARIABLES:,} variables, the limit")
        names = [name] if length is None else [f"{name}[{i + 1}]" for i in range(length)]
        made = [
            Var(each, place, declared.domain, declared.kind == "bool", introduced)
            for place, each in enumerate(names, len(self._program.variables))
        ]
        self._program.variables += made
        return made

    def _assigned(self, name: str, declared: _Type, length: int | None) -> list[Any]:
        tokens = self._tokens
        value = tokens.value()
        if length is not None and (not isinstance(value, list) or len(value) != length):
            raise tokens.error(f"{name} must be an array of {length} elements")
        members: list[Any] = [value] if length is None else value
        are_constants = set(map(type, members)).issubset(_CONSTANTS[declared.kind])
        if not are_constants and not all(_fits(member, declared) for member in members):
            kind = f"var {declared.kind}" if declared.variable else declared.kind
            raise tokens.error(f"{name} is given a value that is no {kind}")
        if declared.kind == "int" and declared.domain != INTEGERS:
            for member in members:
                own = member.domain if isinstance(member, Var) else range(member, member + 1)
                if not is_within(own, declared.domain):
                    limit = Call("set_in", [member, declared.domain], tokens.line)
                    self._program.constraints.append(limit)
        return Constants(members) if declared.kind == "int" and not declared.variable else members

    def _axes(self, name: str, note: Annotation, length: int) -> list[range]:
        match note.arguments:
            case [[_, *_] as axes] if all(isinstance(axis, range) for axis in axes):
                if math.prod(max(0, axis.stop - axis.start) for axis in axes) == length:
                    return list(axes)
        raise self._tokens.error(f"the output_array of {name} must give ranges that fit its length")


def _fits(value: Any, declared: _Type) -> bool:
    if type(value) is Var:
        return declared.variable and declared.kind == ("bool" if value.boolean else "int")
    return type(value) in _CONSTANTS[declared.kind]
