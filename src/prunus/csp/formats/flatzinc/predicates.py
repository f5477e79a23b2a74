"""What each of FlatZinc's constraints means, and the checks of its arguments."""

from __future__ import annotations

import operator
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cache, partial
from itertools import combinations
from typing import Any

from prunus import csp
from prunus.csp import ModelError, all_of, any_of, maximum, minimum
from prunus.csp.formats.flatzinc import terms
from prunus.csp.formats.flatzinc.program import Call, Constants, Domain, Var, common
from prunus.csp.formats.flatzinc.terms import Term, equivalent, implies, low, negation, weighted
from prunus.csp.model.operations import look_up, number

_COMPARISONS = {
    name: partial(terms.compared, relation)
    for name, relation in {
        "eq": "==",
        "ne": "!=",
        "le": "<=",
        "lt": "<",
        "ge": ">=",
        "gt": ">",
    }.items()
}

Terms = list[Term]

_PARALLEL = ("_lin_", "alternative", "cumulative", "disjunctive", "diffn", "cardinality")
"""In the names of the predicates whose arrays have one length, apart from the values counted."""


# The two kinds of predicate, and the types of their arguments.


@dataclass(frozen=True)
class Relation:
    parameters: str
    """Keys of `TYPES`, with blanks between them."""

    holds: Callable[..., Term]


@dataclass(frozen=True)
class Function:
    """A predicate that makes one argument a function of the others."""

    parameters: str
    value: Callable[..., Term]
    """Of the other arguments."""

    result: int = -1
    defined: Callable[..., Term] | None = None
    """Where there is a value. Elsewhere the predicate is false."""


def _is_int(value: Any) -> bool:
    return type(value) is int or (type(value) is Var and not value.boolean)


def _is_bool(value: Any) -> bool:
    return type(value) is bool or (type(value) is Var and value.boolean)


def _array_of(fits: Callable[[Any], bool]) -> Callable[[Any], bool]:
    def all_fit(value: Any) -> bool:
        if type(value) is Constants:
            return not value or fits(value[0])
        return type(value) is list and all(map(fits, value))

    return all_fit


TYPES: dict[str, tuple[str, Callable[[Any], bool]]] = {
    "int": ("an integer", _is_int),
    "ints": ("an array of integers", _array_of(_is_int)),
    "bool": ("a Boolean", _is_bool),
    "bools": ("an array of Booleans", _array_of(_is_bool)),
    "const": ("an integer constant", lambda value: type(value) is int),
    "consts": ("an array of integer constants", _array_of(lambda value: type(value) is int)),
    "set": ("a constant set of integers", lambda value: isinstance(value, range | frozenset)),
}


# FlatZinc's predicates on integers and Booleans.


def _linear(kind: str, compare: Callable[[Term, Term], Term]) -> Relation:
    return Relation(
        f"consts {kind}s int", lambda weights, xs, bound: compare(weighted(weights, xs), bound)
    )


def _element(kind: str) -> Function:
    def entry(index: Term, entries: list[Term]) -> Term:
        if not common(terms.span(index), range(1, len(entries) + 1)):
            return 0
        return entries[index - 1] if isinstance(index, int) else look_up(entries, index - 1)

    return Function(
        f"int {kind}s {kind}",
        entry,
        defined=lambda index, entries: terms.is_in(index, range(1, len(entries) + 1)),
    )


def _division(value: Callable[[Term, Term], Term]) -> Function:
    return Function("int int int", value, defined=lambda _, divisor: divisor != 0)


def _is_odd(flags: list[Term]) -> Term:
    """By a tree of pairs, which propagates fully and nests little."""
    if len(flags) < 2:
        return flags[0] if flags else False
    return _is_odd(flags[: len(flags) // 2]) != _is_odd(flags[len(flags) // 2 :])


CONNECTIVES = {
    "bool_and": Relation("bool bool", all_of),
    "bool_or": Relation("bool bool", any_of),
    "bool_xor": Relation("bool bool", operator.ne),
    "array_bool_and": Relation("bools", terms.conjunction),
    "array_bool_or": Relation("bools", terms.disjunction),
    "array_bool_xor": Relation("bools", _is_odd),
}
"""One more argument reifies these, with no `_reif` in the name."""

BUILTINS: dict[str, Relation | Function] = {
    **{f"int_{name}": Relation("int int", test) for name, test in _COMPARISONS.items()},
    **{f"bool_{name}": Relation("bool bool", test) for name, test in _COMPARISONS.items()},
    **{f"int_lin_{name}": _linear("int", test) for name, test in _COMPARISONS.items()},
    **{f"bool_lin_{name}": _linear("bool", test) for name, test in _COMPARISONS.items()},
    **CONNECTIVES,
    "bool_le": Relation("bool bool", implies),
    "bool_lt": Relation("bool bool", lambda a, b: all_of(negation(a), b)),
    "bool_not": Function("bool bool", negation),
    "bool_clause": Relation(
        "bools bools", lambda yes, no: terms.disjunction([*yes, *map(negation, no)])
    ),
    "bool2int": Function("bool int", lambda flag: flag),
    "set_in": Relation("int set", terms.is_in),
    "int_abs": Function("int int", abs),
    "int_plus": Function("int int int", operator.add),
    "int_times": Function("int int int", operator.mul),
    "int_div": _division(terms.quotient),
    "int_mod": _division(terms.remainder),
    "int_pow": Relation("int int int", terms.is_power),
    "int_pow_fixed": Relation("int const int", terms.is_power),
    "int_max": Function("int int int", maximum),
    "int_min": Function("int int int", minimum),
    "array_int_maximum": Function("int ints", maximum, result=0),
    "array_int_minimum": Function("int ints", minimum, result=0),
    "array_int_element": _element("int"),
    "array_bool_element": _element("bool"),
    "array_var_int_element": _element("int"),
    "array_var_bool_element": _element("bool"),
}


# The global constraints that the MiniZinc library of `fzn-prunus` leaves whole.


def _table(xs: Terms, cells: list[int]) -> Term:
    if not xs or len(cells) % len(xs):
        raise ModelError(f"{len(cells)} values do not make rows for {len(xs)} variables")
    if not cells:
        return False
    rows = cells.array if type(cells) is Constants else Constants(cells).array
    if rows is None:
        raise ModelError("a value is beyond the limit of 2**60")
    return csp.table(xs, rows.reshape(-1, len(xs)))


def _regular(
    word: Terms, states: int, symbols: list[int], cells: list[int], start: int, accepting: Domain
) -> Term:
    """`cells` has a row for each state from 1, and a column for each symbol. State 0 rejects."""
    if len(cells) != states * len(symbols):
        raise ModelError(f"it needs {states * len(symbols)} transitions, but has {len(cells)}")
    moves: dict[tuple[Hashable, int], int] = {
        (1 + place // len(symbols), symbols[place % len(symbols)]): following
        for place, following in enumerate(cells)
        if following
    }
    if not word or not moves:
        return not word and start in accepting
    final = [state for state in {start, *moves.values()} if state in accepting]
    return csp.regular(word, moves, start, final)


def _circuit(successors: Terms, first: int) -> Term:
    """In MiniZinc no place follows itself, even if it is the only one."""
    return csp.circuit(_from(first, successors)) if len(successors) > 1 else not successors


def _subcircuit(successors: Terms, first: int) -> Term:
    return csp.circuit(_from(first, successors), optional=True)


def _inverse(forward: Terms, forward_first: int, backward: Terms, backward_first: int) -> Term:
    if len(forward) != len(backward):
        return False
    return csp.inverse(_from(backward_first, forward), _from(forward_first, backward))


def _from(first: int, places: Terms) -> Terms:
    return [place - first for place in places] if first else places


def _cardinality(xs: Terms, cover: list[int], counts: Terms) -> Term:
    """A value may be covered twice, and then both of its counts hold."""
    layers: list[dict[int, Term]] = []
    for value, times in zip(cover, counts, strict=True):
        layer = next((layer for layer in layers if value not in layer), None)
        if layer is None:
            layers.append(layer := {})
        layer[value] = times
    return all_of([csp.cardinality(xs, layer) for layer in layers])


def _cardinality_between(xs: Terms, cover: list[int], least: list[int], most: list[int]) -> Term:
    return _cardinality(xs, cover, [range(a, b + 1) for a, b in zip(least, most, strict=True)])


def _cumulative(starts: Terms, durations: Terms, demands: Terms, capacity: Term) -> Term:
    if not starts:
        return True
    fits = csp.cumulative(starts, _clipped(durations), _clipped(demands), capacity)
    return all_of(fits, _not_negative(durations + demands))


def _disjunctive(starts: Terms, durations: Terms, strict: bool) -> Term:
    return all_of(_apart([starts], [_clipped(durations)], strict), _not_negative(durations))


def _alternative(presences: Terms, starts: Terms, durations: Terms) -> Term:
    parts = zip(*(map(number, own) for own in (presences, starts, durations)), strict=True)
    tasks = [csp.Interval(repr(s), s, d, s + d, present, d) for present, s, d in parts]
    return not tasks or csp.alternative(tasks[0], tasks[1:])


def _diffn(xs: Terms, ys: Terms, widths: Terms, heights: Terms, strict: bool) -> Term:
    return _apart([xs, ys], [widths, heights], strict)


def _apart(corners: list[Terms], sizes: list[Terms], strict: bool) -> Term:
    """Boxes that do not overlap. If `strict`, one of size 0 may not lie inside another.

    The propagators let such a box lie anywhere and know no negative size, so those go by pairs.
    """
    least = [min(map(low, box)) for box in zip(*sizes, strict=True)]
    proper = [box for box, size in enumerate(least) if size >= 0]
    columns = [[column[box] for box in proper] for column in corners + sizes]
    whole = csp.no_overlap(*columns) if len(sizes) == 1 else csp.no_overlap_2d(*columns)
    odd = {box for box, size in enumerate(least) if size < strict}

    def pair(a: int, b: int) -> Term:
        ways = []
        for at, size in zip(corners, sizes, strict=True):
            ways += [at[a] + size[a] <= at[b], at[b] + size[b] <= at[a]]
            ways += [] if strict else [size[a] == 0, size[b] == 0]
        return any_of(ways)

    pairs = combinations(range(len(least)), 2) if odd else ()
    return all_of(whole, [pair(a, b) for a, b in pairs if a in odd or b in odd])


def _clipped(sizes: Terms) -> Terms:
    return [size if low(size) >= 0 else csp.maximum(size, 0) for size in sizes]


def _not_negative(sizes: Terms) -> Terms:
    return [size >= 0 for size in sizes if low(size) < 0]


GLOBALS: dict[str, Relation | Function] = {
    "fzn_all_different_int": Relation("ints", csp.all_different),
    "fzn_count_eq": Function("ints int int", csp.count),
    "fzn_cumulative": Relation("ints ints ints int", _cumulative),
    "fzn_diffn": Relation("ints ints ints ints", partial(_diffn, strict=True)),
    "fzn_diffn_nonstrict": Relation("ints ints ints ints", partial(_diffn, strict=False)),
    "fzn_disjunctive": Relation("ints ints", partial(_disjunctive, strict=False)),
    "fzn_disjunctive_strict": Relation("ints ints", partial(_disjunctive, strict=True)),
    "fzn_global_cardinality": Relation("ints consts ints", _cardinality),
    "fzn_global_cardinality_low_up": Relation("ints consts consts consts", _cardinality_between),
    "fzn_lex_less_bool": Relation("bools bools", partial(csp.lex, strict=True)),
    "fzn_lex_less_int": Relation("ints ints", partial(csp.lex, strict=True)),
    "fzn_lex_lesseq_bool": Relation("bools bools", csp.lex),
    "fzn_lex_lesseq_int": Relation("ints ints", csp.lex),
    "prunus_alternative": Relation("bools ints ints", _alternative),
    "prunus_circuit": Relation("ints const", _circuit),
    "prunus_subcircuit": Relation("ints const", _subcircuit),
    "prunus_inverse": Relation("ints const ints const", _inverse),
    "prunus_regular": Relation("ints const consts consts const set", _regular),
    "prunus_table": Relation("ints consts", _table),
}


# Finding what a constraint means, and checking its arguments.


_PLAIN = BUILTINS | GLOBALS


def predicate_of(call: Call) -> Relation | Function:
    found = _predicate(call.name, len(call.arguments))
    assert found is not None, "the parser has checked the call"
    return found


def condition_of(predicate: Relation | Function, arguments: list[Any]) -> Term:
    if isinstance(predicate, Relation):
        return predicate.holds(*arguments)
    inputs = list(arguments)
    result = inputs.pop(predicate.result)
    value = predicate.value(*inputs)
    boolean = predicate.parameters.split()[predicate.result] == "bool"
    agrees = equivalent(result, value) if boolean else result == value
    return agrees if predicate.defined is None else all_of(predicate.defined(*inputs), agrees)


def mistake_in(call: Call) -> str | None:
    name, arguments = call.name, call.arguments
    predicate = _predicate(name, len(arguments))
    if predicate is None:
        if "float" in name:
            return f"{name} is a constraint on floats, and Prunus solves for integers only"
        return (
            f"the constraint {name} is not supported. "
            "Compile the model with `minizinc --solver prunus`, which decomposes it"
        )
    checks = _checks_of(predicate.parameters)
    if len(checks) != len(arguments):
        return f"{name} takes {len(checks)} arguments, not {len(arguments)}"
    if not all(map(operator.call, checks, arguments)):
        place = list(map(operator.call, checks, arguments)).index(False)
        description = TYPES[predicate.parameters.split()[place]][0]
        return f"argument {place + 1} of {name} must be {description}"
    if (start := _parallel_from(name)) is not None:
        lengths = [len(each) for each in arguments[start:] if isinstance(each, list)]
        if min(lengths) != max(lengths):
            return f"the arrays of {name} must have one length, not {lengths}"
    return None


@cache
def _checks_of(parameters: str) -> list[Callable[[Any], bool]]:
    return [TYPES[parameter][1] for parameter in parameters.split()]


@cache
def _parallel_from(name: str) -> int | None:
    return int("cardinality" in name) if any(part in name for part in _PARALLEL) else None


@cache
def _predicate(name: str, arity: int) -> Relation | Function | None:
    if name in CONNECTIVES and arity > len(CONNECTIVES[name].parameters.split()):
        name += "_reif"
    if name in _PLAIN:
        return _PLAIN[name]
    stem, _, suffix = name.rpartition("_")
    if stem not in _PLAIN or suffix not in ("reif", "imp"):
        return None
    plain = _PLAIN[stem]
    parameters = f"{plain.parameters} bool"
    if suffix == "reif" and isinstance(plain, Relation):
        return Function(parameters, plain.holds)
    if suffix == "reif":
        return Function(parameters, lambda *inputs: condition_of(plain, list(inputs)))
    return Relation(parameters, lambda *xs: implies(xs[-1], condition_of(plain, list(xs[:-1]))))
