"""The quick ways to read FlatZinc, against the parser that reads it token by token."""

import random
import re

import pytest

from prunus.csp.formats import FormatError, flatzinc
from prunus.csp.formats.flatzinc import shortcuts, tokens
from prunus.csp.formats.flatzinc.lexicon import Lexicon
from prunus.csp.formats.flatzinc.parser import parse
from prunus.csp.formats.source import Source

HEAD = """array [1..2] of int: w = [1,-1];
array [1..2] of int: huge = [1,4611686018427387904];
var 0..2: a :: output_var;
var -1..1: a_name_of_many_words_1:: output_var;
var {0,1,5}: a_name_of_many_words_2 :: output_var;
var 2..2: two;
var int: free;
var bool: p ::var_is_introduced :: is_defined_var;
var bool: q :: output_var;
var 0..1: is_one ::var_is_introduced :: is_defined_var;
var 0..1: alias ::var_is_introduced;
array [1..2] of var int: pair ::var_is_introduced  = [a, alias];
array [1..2] of var int: mixed = [a,3];
array [1..2] of var 0..1: fresh;
constraint int_eq_reif(a,1,p):: defines_var(p);
constraint bool2int(p,is_one):: domain:: defines_var(is_one);
constraint bool2int(q, alias);
constraint set_in(free,-2..1);
constraint set_in_reif(a,{0,2},q);
constraint bool_clause([p,q],[]);
"""
NAMES = ["a", "a_name_of_many_words_1", "a_name_of_many_words_2", "two", "is_one", "alias"]
NOTHING = re.compile("(?!)")


def random_text(rng):
    items = []
    for _ in range(rng.randint(2, 6)):
        count, comma = rng.randint(1, 4), rng.choice([",", ", "])
        weights = f"[{comma.join(str(rng.randint(-3, 3)) for _ in range(count))}]"
        xs = f"[{comma.join(rng.choices(NAMES + ['free', '1'] * (rng.random() < 0.1), k=count))}]"
        if count == 2:
            weights = rng.choice([weights, "w", "w", "w", "huge" if rng.random() < 0.2 else "w"])
            xs = rng.choice([xs, xs, "pair", "pair", rng.choice(["mixed", "fresh"])])
        relation = rng.choice(["le"] * 5 + ["eq"])
        item = f"constraint int_lin_{relation}({weights}{comma}{xs}{comma}{rng.randint(0, 6)});"
        items.append(item + rng.choice(["\n", "\n", "\n\n", " "]))
    return f"{HEAD}{''.join(items)}solve {rng.choice(['satisfy', 'maximize a'])};\n"


def answer(text):
    try:
        problem = flatzinc.read(Source("test.fzn", text.encode()))
    except FormatError as error:
        return str(error)
    if problem.caveat:
        return problem.caveat
    return sorted(map(problem.picture, problem.outputs())), problem.solve().objective


def both_answers(text, monkeypatch):
    monkeypatch.setattr(shortcuts, "LEAST_SLAB", 1)
    quick = answer(text)
    monkeypatch.setattr(shortcuts, "_DECLARATION", NOTHING)
    monkeypatch.setattr(shortcuts, "_CONSTRAINT", NOTHING)
    monkeypatch.setattr(tokens, "_LISTING", NOTHING)
    slow = answer(text)
    monkeypatch.undo()
    return quick, slow


@pytest.mark.parametrize("seed", range(80))
def test_the_solutions_are_the_same(seed, monkeypatch):
    quick, slow = both_answers(random_text(random.Random(seed)), monkeypatch)
    assert quick == slow


@pytest.mark.parametrize("seed", range(30))
def test_a_damaged_file_gets_the_same_message(seed, monkeypatch):
    rng = random.Random(seed)
    for _ in range(20):
        text = random_text(rng)
        at = rng.randrange(len(text))
        text = text[:at] + rng.choice(["", *",[]() -.:;9a%é\n"]) + text[at + rng.randint(0, 1) :]
        quick, slow = both_answers(text, monkeypatch)
        assert quick == slow, text


def chain(length, last=""):
    lines = [f"var 0..{length}: x{i};" for i in range(length + 1)]
    lines += [f"constraint int_lin_le([1,-1],[x{i},x{i + 1}],-1);" for i in range(length)]
    return Source("test.fzn", "\n".join([*lines, last, f"solve minimize x{length};"]).encode())


def test_a_long_run_of_rows_needs_no_call_for_each():
    assert not parse(source := chain(5000)).constraints
    assert flatzinc.read(source).solve().objective == 5000


@pytest.mark.parametrize(
    ("item", "message"),
    [
        ("constraint int_lin_le([1,1],[x0,y],1);", "y is not declared"),
        ("constraint int_lin_le([1,1],[x0],1);", "the arrays of int_lin_le must have one length"),
        (f"constraint int_lin_le([{10**17}],[x0],1);", "in int_lin_le: .* limit of 2"),
        ("constraint int_le(x0);", "int_le takes 2 arguments"),
    ],
)
def test_a_mistake_after_many_rows_is_named_with_its_line(item, message):
    with pytest.raises(FormatError, match=f"line 10002: {message}"):
        flatzinc.read(chain(5000, item))


def test_a_lexicon_finds_only_whole_names():
    lexicon = Lexicon({"x": 7, "eight_ch": 3, "eight_ch9": 5, "y" * 15: 1})
    assert lexicon.look_up("eight_ch9,x,eight_ch,x").tolist() == [5, 7, 3, 7]
    for text in ("", "x,", "eight_c", "xx", "y" * 16, "y" * 99, " x"):
        with pytest.raises(KeyError):
            lexicon.look_up(text)
    with pytest.raises(KeyError):
        Lexicon({}).look_up("x")


@pytest.mark.parametrize(
    "items",
    [
        "int_eq_reif(a,1,q); constraint int_eq_reif(q,1,q)",
        "int_eq_reif(a,1,q); constraint int_eq_reif(a,true,q)",
        "bool_clause([p,q],[]); constraint bool_clause([p,a],[])",
        "int_lin_ne([1,2],[a,two],0); constraint int_lin_ne([1,2],[a],0)",
        "int_lin_ne([1,2],[a,two],0); constraint int_lin_ne([1,a],[a,two],0)",
    ],
)
def test_a_right_call_does_not_vouch_for_a_wrong_one(items, monkeypatch):
    quick, slow = both_answers(f"{HEAD}constraint {items};\nsolve satisfy;", monkeypatch)
    assert quick == slow
    assert "must" in quick
