"""Every predicate against its plain definition, alone and in chains of definitions."""

import itertools
import operator
import random
from fractions import Fraction

import pytest

from prunus.csp.formats import flatzinc
from prunus.csp.formats.flatzinc.bounds import derive
from prunus.csp.formats.flatzinc.parser import parse
from prunus.csp.formats.flatzinc.predicates import BUILTINS, GLOBALS
from prunus.csp.formats.source import Source


def dot(weights, xs):
    return sum(map(operator.mul, weights, xs))


def div(a, b):
    return int(Fraction(a, b))


def power(x, y, z):
    return z == x**y if y >= 0 else x != 0 and z == div(1, x**-y)


def element(i, xs, x):
    return 1 <= i <= len(xs) and xs[i - 1] == x


def apart(corners, sizes, strict):
    return all(
        any(
            at[a] + size[a] <= at[b]
            or at[b] + size[b] <= at[a]
            or (not strict and 0 in (size[a], size[b]))
            for at, size in zip(corners, sizes, strict=True)
        )
        for a, b in itertools.combinations(range(len(corners[0])), 2)
    )


def cumulative(starts, durations, demands, capacity):
    tasks = list(zip(starts, durations, demands, strict=True))
    loads = [sum(r for s, d, r in tasks if s <= t < s + d) for t in range(-5, 12)]
    return not tasks or (min(durations + demands) >= 0 and max(loads) <= capacity)


def alternative(*parts):
    tasks = list(zip(*parts, strict=True))
    return [task for task in tasks if task[0]] in ([], tasks[:1] * 2)


def subcircuit(successors, first):
    visited = [place for place, after in enumerate(successors, first) if after != place]
    if not set(successors) <= set(range(first, first + len(successors))):
        return False
    renumbered = {place: number for number, place in enumerate(visited)}
    return not visited or circuit([renumbered.get(successors[x - first], -1) for x in visited], 0)


def circuit(successors, first):
    following = dict(enumerate(successors, first))
    visited = [first]
    for _ in successors:
        visited.append(following.get(visited[-1]))
    tours = set(visited[1:]) == set(following) and visited[-1] == first
    return tours and len(successors) != 1


def inverse(f, f_first, g, g_first):
    return set(enumerate(f, f_first)) == {(i, j) for j, i in enumerate(g, g_first)}


def regular(word, _, symbols, moves, state, accepting):
    for letter in word:
        if letter not in symbols or not (state := moves[2 * state - 2 + symbols.index(letter)]):
            return False
    return state in accepting


# In a signature, i and b are an integer and a Boolean, k is a constant and s a set. Capitals are
# arrays of one length, and J and C have their own. A tuple lists the constants to choose from.
CASES = {
    **{
        f"{kind}_{name}": (letter * 2, getattr(operator, name))
        for kind, letter in (("int", "i"), ("bool", "b"))
        for name in ("eq", "ne", "le", "lt", "ge", "gt")
    },
    **{
        f"{kind}_lin_{name}": (
            f"K{letter}i",
            lambda weights, xs, c, test=getattr(operator, name): test(dot(weights, xs), c),  # noqa: B008
        )
        for kind, letter in (("int", "I"), ("bool", "B"))
        for name in ("eq", "ne", "le", "lt", "ge", "gt")
    },
    "bool_and": ("bb", operator.and_),
    "bool_or": ("bb", operator.or_),
    "bool_xor": ("bb", operator.ne),
    "bool_not": ("bb", operator.ne),
    "array_bool_and": ("B", all),
    "array_bool_or": ("B", any),
    "array_bool_xor": ("B", lambda xs: sum(xs) % 2 == 1),
    "bool_clause": ("BC", lambda yes, no: any(yes) or not all(no)),
    "bool2int": ("bi", operator.eq),
    "set_in": ("is", lambda x, values: x in values),
    "int_abs": ("ii", lambda a, b: abs(a) == b),
    "int_plus": ("iii", lambda a, b, c: a + b == c),
    "int_times": ("iii", lambda a, b, c: a * b == c),
    "int_div": ("iii", lambda a, b, c: b != 0 and div(a, b) == c),
    "int_mod": ("iii", lambda a, b, c: b != 0 and a - b * div(a, b) == c),
    "int_pow": ("iii", power),
    "int_pow_fixed": ("iki", power),
    "int_max": ("iii", lambda a, b, c: max(a, b) == c),
    "int_min": ("iii", lambda a, b, c: min(a, b) == c),
    "array_int_maximum": ("iI", lambda m, xs: max(xs) == m),
    "array_int_minimum": ("iI", lambda m, xs: min(xs) == m),
    "array_int_element": ("iKi", element),
    "array_bool_element": (["i", ([True, False, False], [True], []), "b"], element),
    "array_var_int_element": ("iIi", element),
    "array_var_bool_element": ("iBb", element),
    "fzn_all_different_int": ("I", lambda xs: len(set(xs)) == len(xs)),
    "fzn_count_eq": ("Iii", lambda xs, x, n: xs.count(x) == n),
    "fzn_cumulative": ("IIIi", cumulative),
    "fzn_diffn": ("IIII", lambda x, y, w, h: apart([x, y], [w, h], True)),
    "fzn_diffn_nonstrict": ("IIII", lambda x, y, w, h: apart([x, y], [w, h], False)),
    "fzn_disjunctive": ("II", lambda s, d: min([0, *d]) == 0 and apart([s], [d], False)),
    "fzn_disjunctive_strict": ("II", lambda s, d: min([0, *d]) == 0 and apart([s], [d], True)),
    "fzn_global_cardinality": ("JKI", lambda xs, cover, ns: list(map(xs.count, cover)) == ns),
    "fzn_global_cardinality_low_up": (
        "JKKK",
        lambda xs, *limits: all(a <= xs.count(v) <= b for v, a, b in zip(*limits, strict=True)),
    ),
    "fzn_lex_less_bool": ("BC", operator.lt),
    "fzn_lex_less_int": ("IJ", operator.lt),
    "fzn_lex_lesseq_bool": ("BC", operator.le),
    "fzn_lex_lesseq_int": ("IJ", operator.le),
    "prunus_alternative": (
        "BII",
        alternative,
    ),
    "prunus_circuit": (["I", (-1, 0, 1)], circuit),
    "prunus_subcircuit": (["I", (-1, 0, 1)], subcircuit),
    "prunus_inverse": (["I", (0, 1), "I", (-1, 0, 1)], inverse),
    "prunus_regular": (
        ["I", (2,), ([0, 1], [1, 3]), ([2, 1, 0, 2], [1, 1, 2, 0], [0] * 4), (1, 2), "s"],
        regular,
    ),
    "prunus_table": (
        ["I", ([1, 2, 0, 1, -1, 2], [1] * 6, [])],
        lambda xs, cells: any(cells[at : at + len(xs)] == xs for at in range(0, 6, len(xs))),
    ),
}
NEVER_EMPTY = ("array_int_maximum", "array_int_minimum", "prunus_table")


class Program:
    """Random FlatZinc, which can also be solved by trying everything."""

    def __init__(self, seed, room):
        self.random, self.room = random.Random(seed), room
        self.domains, self.constraints, self.introduced = {}, [], set()

    def term(self, letter):
        pick = self.random
        old = [name for name in self.domains if name[0] == letter]
        if old and pick.random() < 0.3:
            return pick.choice(old)
        low = pick.randint(-3, 1)
        values = list(range(low, pick.randint(1, 4) + 1))
        values = pick.sample(values, pick.randint(1, len(values))) if low % 2 else values
        values = [False, True] if letter == "b" else values
        if pick.random() < 0.15 or len(values) > self.room:
            return pick.choice(old if old and pick.random() < 0.5 else values)
        self.room //= len(values)
        self.domains[name := f"{letter}{len(self.domains)}"] = values
        return name

    def argument(self, kind, length):
        if isinstance(kind, tuple):
            return self.random.choice(kind)
        if kind in "JC":
            kind, length = {"J": "I", "C": "B"}[kind], self.random.randint(0, 3)
        if kind.isupper():
            return [self.argument(kind.lower(), 0) for _ in range(length)]
        if kind == "s":
            return set(self.random.sample(range(-2, 4), self.random.randint(0, 4)))
        return self.random.randint(-2, 3) if kind == "k" else self.term(kind)

    def add(self, name, suffix=""):
        signature, holds = CASES[name]
        length = self.random.choice([int(name in NEVER_EMPTY), 1, 2, 2, 3, 3])
        arguments = [self.argument(kind, length) for kind in signature]
        test = holds
        if suffix:
            arguments.append(self.term("b"))
            agree = operator.eq if suffix == "_reif" else operator.le

            def test(*values):
                return agree(values[-1], bool(holds(*values[:-1])))

        self.constraints.append((name + suffix, arguments, test))

    def solutions(self):
        def value(x, at):
            return [value(y, at) for y in x] if type(x) is list else at[x] if type(x) is str else x

        rows = itertools.product(*self.domains.values())
        points = (dict(zip(self.domains, row, strict=True)) for row in rows)
        return [
            at for at in points if all(test(*value(xs, at)) for _, xs, test in self.constraints)
        ]

    def text(self, shown, goal="satisfy"):
        def written(x):
            return str(x).replace("'", "").replace("set()", "{}").lower()

        lines = [
            f"var {'bool' if name[0] == 'b' else set(values)}: {name}"
            + " :: output_var" * (name in shown)
            + " :: var_is_introduced" * (name in self.introduced)
            for name, values in self.domains.items()
        ]
        for name, arguments, _ in self.constraints:
            lines.append(f"constraint {name}({written(arguments)[1:-1]})")
            if name.endswith("lin_eq") and self.domains:
                named = [x for x in arguments[1] if type(x) is str] or list(self.domains)
                lines[-1] += f" :: defines_var({named[0]})"
        return ";\n".join([*lines, f"solve {goal};"])


def read(text):
    return flatzinc.read(Source("test.fzn", text.encode()))


def check(program, shown):
    text, wanted = program.text(shown), program.solutions()
    problem = read(text)
    found = [tuple(problem.values(each).values()) for each in problem.outputs()]
    assert sorted(found) == sorted({tuple(at[x] for x in shown) for at in wanted}), text
    own = [x for x in program.domains if x in shown or x not in program.introduced]
    assert problem.count() == len({tuple(at[x] for x in own) for at in wanted}), text
    return wanted


def test_every_predicate_has_a_case():
    assert set(CASES) == {*BUILTINS, *GLOBALS}


@pytest.mark.parametrize("name", CASES)
def test_a_predicate_plain_reified_and_implied(name):
    for seed, suffix in enumerate(["", "", "", "_reif"] * 4 + ["_imp"]):
        program = Program(f"{name}{seed}", room=600)
        program.add(name, suffix)
        check(program, list(program.domains))


@pytest.mark.parametrize("batch", range(4))
def test_definitions_that_feed_each_other(batch):
    names = [name for name in CASES if "_lin_" not in name] + ["int_lin_eq"] * 8
    for seed in range(60):
        program = Program(f"{batch} {seed}", room=1500)
        for name in program.random.choices(names, k=3):
            program.add(name, program.random.choice(["", "_reif", "_reif"]))
        shown = [x for x in program.domains if program.random.random() < 0.3]
        program.introduced = {x for x in program.domains if program.random.random() < seed % 3 / 3}
        wanted = check(program, shown)
        if wanted and (numbers := [x for x in program.domains if x[0] == "i"]):
            result = read(program.text(shown, f"maximize {numbers[-1]}")).solve()
            assert result.status == "optimal"
            assert result.objective == max(at[numbers[-1]] for at in wanted)


@pytest.mark.parametrize("name", CASES)
def test_derived_bounds_lose_no_solution(name):
    """One variable's domain is hidden from the derivation, in a constraint that it cannot read."""
    for seed in range(6):
        program = Program(f"unbounded {name}{seed}", room=300)
        program.add(name)
        if not (numbers := [x for x in program.domains if x[0] == "i"]):
            continue
        values = set(program.domains[hidden := program.random.choice(numbers)])
        text = program.text(program.domains).replace(f"{values}: {hidden} ", f"int: {hidden} ")
        text = text.replace("solve", f"constraint set_in_reif({hidden}, {values}, true);\nsolve")
        domains = derive(parse(Source("test.fzn", text.encode()))) or {}
        by_name = {variable.name: domain for variable, domain in domains.items()}
        for at in program.solutions():
            assert all(at[x] in by_name[x] for x in at), text


@pytest.mark.parametrize(
    ("call", "holds"),
    [
        ("bool_and(a, b, r)", operator.and_),
        ("bool_or(a, b, r)", operator.or_),
        ("bool_xor(a, b, r)", operator.xor),
        ("array_bool_and([a, b], r)", operator.and_),
        ("array_bool_or([a, b], r)", operator.or_),
    ],
)
def test_connectives_are_reified_by_one_more_argument(call, holds):
    problem = read(
        "".join(f"var bool: {x} :: output_var;" for x in "abr")
        + f"constraint {call}; solve satisfy;"
    )
    found = {tuple(problem.values(each).values()) for each in problem.solutions()}
    assert found == {(a, b, holds(a, b)) for a in (False, True) for b in (False, True)}


def test_powers_whose_domains_could_overflow():
    problem = read("""
        var -100..100: x :: output_var; var -70..70: y :: output_var;
        var -1000..1000: z :: output_var;
        constraint int_pow(x, y, z); constraint int_ne(z, 0); solve satisfy;""")
    found = {tuple(problem.values(each).values()) for each in problem.solutions()}
    pairs = itertools.product(range(-100, 101), range(-70, 71))
    powers = {(x, y, x**y if y >= 0 else div(1, x**-y)) for x, y in pairs if x or y >= 0}
    assert found == {(x, y, z) for x, y, z in powers if 0 < abs(z) <= 1000}


def test_a_long_chain_of_definitions():
    lines = ["var 0..9: x0 :: output_var;"] + [f"var int: x{i};" for i in range(1, 1001)]
    lines += [f"constraint int_abs(x{i}, x{i + 1});" for i in range(1000)]
    result = read("\n".join([*lines, "solve maximize x1000;"])).solve()
    assert (result.status, result.objective) == ("optimal", 9)
