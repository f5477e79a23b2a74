"""Whole models through MiniZinc, against Gecode on the standard decompositions.

The installed MiniZinc drives the solver. The current one, which is WebAssembly, only compiles.
"""

import json
import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

from prunus.ui.cli import fzn

pytestmark = pytest.mark.skipif(not shutil.which("minizinc"), reason="minizinc is not installed")

EXAMPLE = Path(__file__).parents[3] / "examples" / "minizinc"
LIBRARY = Path(fzn.__file__).with_name("mznlib")
COMPLETE = "=========="

# For each model: a constraint that must reach the solver whole, and the model.
ALL_SOLUTIONS = {
    "all_different and count": (
        "fzn_all_different_int",
        """array[0..3] of var 1..5: x; var 0..4: n; var 2..3: v;
        constraint all_different([x[i] + i | i in 0..3]) /\\ count(x, v, n) /\\ n >= 2;""",
    ),
    "circuit": ("prunus_circuit", "array[-2..2] of var -3..3: x; constraint circuit(x);"),
    "subcircuit": ("prunus_subcircuit", "array[-1..2] of var -2..3: x; constraint subcircuit(x);"),
    "inverse": (
        "prunus_inverse",
        "array[0..3] of var 0..9: f; array[5..8] of var 0..9: g; constraint inverse(f, g);",
    ),
    "tables": (
        "prunus_table_reif",
        """array[1..2] of var 0..3: x; array[1..2] of var bool: b;
        constraint table(x, [| 0, 1 | 2, 2 | 3, 7 | 1, 0 |]) \\/ b[1];
        constraint table(x, [| 0, 1 | 2, 3 | 3, 3 | 1, 0 |]);
        constraint table(b, [| true, false | false, false |]);""",
    ),
    "regular": (
        "prunus_regular",
        """array[1..4] of var 0..3: x; array[1..3] of var 3..7: y;
        constraint regular(x, 3, 2, [| 2, 1 | 3, 1 | 0, 1 |], 1, {1, 3});
        constraint regular(y, 2, 4..5, array2d(1..2, 4..5, [2, 1, 0, 1]), 1, {2});""",
    ),
    "cumulative": (
        "fzn_cumulative",
        """array[1..3] of var 0..2: s; var 0..2: d; var 0..2: r; var 1..3: c;
        constraint cumulative(s, [2, d, 1], [1, 2, r], c);""",
    ),
    "disjunctive": (
        "fzn_disjunctive_strict",
        """array[1..3] of var 0..3: s; array[1..2] of var 0..1: d;
        constraint disjunctive(s, [2, d[1], d[2]]) /\\ disjunctive_strict(s[1..2], [3, d[1]]);""",
    ),
    "diffn": (
        "fzn_diffn_nonstrict",
        """array[1..3] of var 0..1: x; array[1..3] of var 0..1: y; var 0..1: w; var 0..1: h;
        constraint diffn(x[1..2], y[1..2], [2, w], [2, 1]) \\/ h = 1;
        constraint diffn([x[2], x[3]], [y[2], y[3]], [w, 2], [1, 2]);
        constraint diffn_nonstrict(x, y, [2, w, 1], [1, 1, h]);""",
    ),
    "optional tasks": (
        "fzn_cumulative",
        """array[1..3] of var opt 0..3: s; var 0..2: d;
        constraint cumulative(s, [2, 2, 3], [1, 2, 1], 2) /\\ disjunctive(s, [d, 1, 1]);
        constraint disjunctive_strict([s[1], s[3]], [d, 2]);""",
    ),
    "alternative": (
        "prunus_alternative",
        """var opt 0..2: task; var 0..3: d; array[1..2] of var opt 0..3: s; var 1..2: e;
        constraint alternative(task, d, s, [e, 3]) /\\
        disjunctive([s[1], 1], [e, 1]);""",
    ),
    "lex": (
        "fzn_lex_less_int",
        """array[1..2] of var 0..1: x; array[0..2] of var 0..1: y; array[1..3] of var bool: b;
        constraint lex_less(x, y) /\\ lex_lesseq([y[2], y[1]], x);
        constraint lex_less(b[1..2], b[2..3]) /\\ lex_lesseq(b[1..1], b[3..3]);""",
    ),
    "global_cardinality": (
        "fzn_global_cardinality_low_up",
        """array[1..4] of var 0..3: x; array[1..2] of var 0..2: n;
        constraint global_cardinality(x, [1, 3], n);
        constraint global_cardinality_closed(x, [0, 1, 3], [1, 0, 0], [2, 4, 1]);""",
    ),
    "arithmetic": (
        "array_int_maximum",
        """var -4..4: a; var -3..3: b; var 0..4: i; array[0..2] of var 1..2: x;
        constraint a div b = -1 \\/ a mod b = -1 \\/ x[i] = abs(a * b);
        constraint max([a, b, i]) >= 2 /\\ min(x) = 1 /\\ pow(a, 2) != 9;""",
    ),
    "sets": (
        "bool_",
        """var set of 1..4: s; var set of 2..5: t; var 1..4: x;
        constraint card(s intersect t) = 1 /\\ x in s diff t /\\ card(s union t) <= 3;""",
    ),
    "enums and options": (
        "int_",
        """enum C = {R, G, B}; array[C] of var opt C: x; var opt 0..1: b;
        constraint x[R] != x[G] /\\ (occurs(x[B]) -> b > 0) /\\ count(c in C)(absent(x[c])) = 1;""",
    ),
    "decompositions with loose variables": (
        "fzn_all_different_int",
        "array[1..3] of var 1..2: x; array[1..3] of var 1..2: y; constraint sort(x, y);",
    ),
}

# These are beyond MiniZinc 2.6.
NEWER = {
    "regular as a condition": (
        "array_int_element",
        """array[1..3] of var 0..3: x; array[1..2] of var 3..6: y; var bool: b;
        constraint b = regular(x, 2, 2, [| 2, 1 | 0, 1 |], 1, {1});
        constraint b xor regular(y, 2, 4..5, array2d(1..2, 4..5, [2, 1, 0, 1]), 1, {2});""",
    ),
    "a regular expression": (
        "prunus_regular",
        """enum S = {D, N, O}; array[1..4] of var S: x; constraint regular(x, "(D|N O)* O?");""",
    ),
    "globals as conditions": (
        "bool_",
        """array[1..3] of var 1..3: x; array[1..3] of var 1..3: y;
        constraint inverse(x, y) xor lex_less(x, y) xor all_different(y);
        constraint cumulative(x, y, [1, 2, 1], 2) \\/ disjunctive(y, x) \\/ count(x, 1, 2);
        constraint global_cardinality(x, [1, 2], y[1..2]) -> diffn(x, y, y, x);""",
    ),
    "optional arguments": (
        "",
        """array[1..3] of var opt 1..3: x; array[1..3] of var opt 1..3: y;
        constraint all_different(x) /\\ circuit(y) /\\ global_cardinality(x, [1], [1]);
        constraint table(x[1..2], [| 1, 2 | 3, 1 | 2, 3 |]);""",
    ),
    "records and enums": (
        "prunus_inverse",
        """enum E = {A, B, C}; array[E] of var E: f; array[E] of var E: g;
        var record(0..2: n, bool: b): r; array[1..2, 1..2] of 0..2: t = [| 0, 1 | 2, 1 |];
        constraint inverse(f, g) /\\ circuit(f) /\\ t[1 + r.b, r.n] = 1;""",
    ),
}

QUEENS = """array[1..9] of var 1..9: q;
constraint forall(i, j in 1..9 where i < j)(
    q[i] != q[j] /\\ q[i] + i != q[j] + j /\\ q[i] - i != q[j] - j);"""


@pytest.fixture
def minizinc(tmp_path, capsys):
    assert fzn.run(["--solver-path"]) == 0
    scripts = sysconfig.get_path("scripts")
    path = os.pathsep.join(each for each in os.get_exec_path() if each != scripts)
    environment = os.environ | {"MZN_SOLVER_PATH": capsys.readouterr().out.strip(), "PATH": path}

    def call(solver, model, *flags):
        file = tmp_path / "model.mzn"
        file.write_text(f'include "globals.mzn";\n{model}')
        library = ["-G", "std"] * (solver == "gecode")
        command = ["minizinc", "--solver", solver, *library, *flags, file]
        return subprocess.run(command, capture_output=True, text=True, env=environment)

    return call


def answers(done):
    """The solutions, and what follows them."""
    assert done.returncode == 0, done.stderr
    *solutions, ending = done.stdout.split("----------\n")
    return solutions, ending.strip()


@pytest.mark.parametrize("name", ALL_SOLUTIONS)
def test_the_same_solutions(minizinc, tmp_path, name):
    kept, model = ALL_SOLUTIONS[name]
    flat = tmp_path / "flat.fzn"
    ours, ending = answers(minizinc("prunus", model, "-a", "--non-unique", "--fzn", flat))
    theirs, _ = answers(minizinc("gecode", model, "-a"))
    assert len(theirs) > 1 and ending == COMPLETE
    assert sorted(ours) == sorted(theirs)
    assert f"constraint {kept}" in flat.read_text()


@pytest.mark.parametrize(
    "search",
    [
        "int_search(q, input_order, indomain_reverse_split)",
        "int_search(q, first_fail, indomain_min)",
        """seq_search([bool_search([q[1] > 4, q[9] = 2], input_order, indomain_max),
            int_search([q[2] + q[3]], input_order, indomain_max),
            int_search(q, input_order, indomain_split)])""",
    ],
)
def test_the_same_first_solutions(minizinc, search):
    model = f"{QUEENS} solve :: {search} satisfy;"
    theirs, _ = answers(minizinc("gecode", model, "-n", "5"))
    assert answers(minizinc("prunus", model, "-n", "5")) == (theirs, "")
    assert answers(minizinc("prunus", model)) == (theirs[:1], "")


def test_a_task_that_is_always_absent(minizinc):
    model = """var 0..2: s; var 0..2: t; var 1..3: d;
        constraint alternative(s, d, [t, <>], [2, 3]) /\\ disjunctive([t, 0, <>], [2, 2, 1]);
        constraint cumulative([t, <>], [2, 2], [1, 1], 1);"""
    found, ending = answers(minizinc("prunus", model, "-a"))
    assert (len(found), ending) == (1, COMPLETE) and "s = 2" in found[0] and "d = 2" in found[0]


def test_search_on_sets(minizinc):
    model = """var set of 1..5: s; constraint card(s) = 2;
        solve :: set_search([s], input_order, indomain_min) satisfy;"""
    assert answers(minizinc("prunus", model)) == answers(minizinc("gecode", model))


@pytest.mark.parametrize("flags", [["-i"], ["-f", "-p", "2", "-r", "5", "-t", "200000", "-v"]])
def test_the_example(minizinc, flags):
    model, data = (EXAMPLE / "jobshop.mzn").read_text(), EXAMPLE / "workshop.dzn"
    ours, ending = answers(minizinc("prunus", model, data, *flags))
    theirs, _ = answers(minizinc("gecode", model, data))
    assert ending == COMPLETE
    assert ours[-1].splitlines()[-1] == theirs[-1].splitlines()[-1] == "makespan: 13"


def test_statistics_reach_the_json_stream(minizinc):
    model = "var 1..9: x; var int: y; constraint y >= x * x + 2; solve minimize y - 6 * x;"
    done = minizinc("prunus", model, "-s", "--json-stream")
    messages = [json.loads(line) for line in done.stdout.splitlines()]
    assert any(each.get("statistics", {}).get("objectiveBound") == -7 for each in messages)
    assert any(each.get("status") == "OPTIMAL_SOLUTION" for each in messages)


def test_a_reified_table_of_booleans(minizinc):
    model = "array[1..2] of var bool: b; constraint table(b, [| true, false |]) xor b[1];"
    assert answers(minizinc("prunus", model, "-a")) == (["b = [true, true];\n"], COMPLETE)


def test_regular_as_a_condition_takes_letters_outside_the_alphabet(minizinc):
    model = """array[0..1] of var 0..3: x; output [show(array1d(x))];
        constraint not regular(x, 2, 2, [| 2, 1 | 0, 1 |], 1, {1});"""
    words = {f"[{a}, {b}]\n" for a in range(4) for b in range(4)} - {"[1, 2]\n", "[2, 2]\n"}
    assert sorted(answers(minizinc("prunus", model, "-a"))[0]) == sorted(words)


def test_floats_are_refused(minizinc):
    done = minizinc("prunus", "var 0.0..1.0: x; var 1..3: n; constraint x * n >= 0.5;")
    assert done.returncode != 0 and done.stdout.count("=====ERROR=====") == 1
    assert "x is a float variable" in done.stderr


@pytest.fixture(scope="module")
def current():
    """Has the npm package `minizinc` do jobs, and returns the messages about each."""
    has_package = ["node", "-e", "require.resolve('minizinc')"]
    if not shutil.which("node") or subprocess.run(has_package, capture_output=True).returncode:
        pytest.skip("NODE_PATH does not lead to the npm package minizinc")

    def call(*jobs):
        command = ["node", Path(__file__).with_name("minizinc.cjs")]
        done = subprocess.run(command, input=json.dumps(jobs).encode(), capture_output=True)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return call


@pytest.fixture(scope="module")
def compiled(current):
    """By the current MiniZinc: each model's FlatZinc, with our library and with none."""
    files = {f"mznlib/{path.name}": path.read_text() for path in LIBRARY.iterdir()}
    files["prunus.msc"] = LIBRARY.with_name("prunus.msc").read_text()
    jobs = {
        (name, library): {
            "files": files | {"model.mzn": f'include "globals.mzn";\n{model}'},
            "args": ["-c", "--solver", "./prunus.msc", *flags, "model.mzn"],
            "outputFiles": ["model.fzn"],
        }
        for name, (_, model) in (ALL_SOLUTIONS | NEWER).items()
        for library, flags in (("ours", []), ("std", ["-G", "std"]))
    }
    return {
        key: last(messages, "exit")
        for key, messages in zip(jobs, current(*jobs.values()), strict=True)
    }


def last(messages, kind):
    return [message for message in messages if message["type"] == kind][-1]


@pytest.mark.parametrize("name", ALL_SOLUTIONS | NEWER)
def test_the_same_solutions_from_the_current_minizinc(compiled, tmp_path, capsys, name):
    for library in ("ours", "std"):
        done = compiled[name, library]
        assert done["code"] == 0, done["stderr"]
        (tmp_path / f"{library}.fzn").write_text(done["outputFiles"]["model.fzn"])
    assert f"constraint {(ALL_SOLUTIONS | NEWER)[name][0]}" in (tmp_path / "ours.fzn").read_text()
    assert fzn.run(["-a", str(tmp_path / "ours.fzn")]) == 0
    *ours, ending = capsys.readouterr().out.split("----------\n")
    gecode = ["fzn-gecode", "-a", tmp_path / "std.fzn"]
    theirs, _ = answers(subprocess.run(gecode, capture_output=True, text=True))
    assert len(theirs) > 1 and ending.strip() == COMPLETE
    # Sets and optional values are printed through variables that each library names in its way.
    named = {line.split()[0] for line in ours[0].splitlines() if "INTRODUCED" not in line}
    named &= {line.split()[0] for line in theirs[0].splitlines()}

    def shown(solution):
        lines = [line for line in solution.splitlines() if line.split()[0] in named]
        return sorted(line.replace(" ", "") for line in lines)

    assert sorted(map(shown, ours)) == sorted(map(shown, set(theirs)))


def test_the_library_declares_all_that_the_files_that_it_replaces_do(current):
    ours = {f"std/{path.name}": path.read_text() for path in LIBRARY.iterdir()}
    theirs = last(current({"readStdlibFiles": list(ours)})[0], "readStdlibFiles")["files"]
    assert "fzn_regular" in theirs["std/fzn_regular_set.mzn"]
    missing = [each for name in ours for each in signatures(theirs[name]) - signatures(ours[name])]
    assert [each for each in missing if "float" not in each] == []


def signatures(text):
    """Of the predicates and functions, without the names and annotations of the parameters."""
    heads = re.findall(r"^(?:predicate|function)[^)]*", text, re.MULTILINE)
    return {re.sub(r":+\s*\w+|\s", "", head).rstrip(",") for head in heads}
