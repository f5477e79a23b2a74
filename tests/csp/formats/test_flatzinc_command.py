"""`fzn-prunus` on its own, and FlatZinc through `prunus csp`."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from filelock import FileLock

from prunus import __version__
from prunus.ui import cli
from prunus.ui.cli import fzn

SMALL = "var 1..3: x :: output_var; var 1..2: y; constraint int_le(y, x);"
SOLUTIONS = [f"x = {x};\n----------\n" for x in (1, 2, 3)]
UPWARDS = ":: int_search([x], input_order, indomain_min, complete)"


def pigeons(count=40):
    """As many as possible in a hole too few: easy to solve, and far too hard to prove."""
    names = [f"p{i}" for i in range(count)]
    lines = [f"var 1..{count}: {name};" for name in names] + [f"var 1..{count}: n :: output_var;"]
    lines += [f"constraint int_le({name}, n);" for name in names]
    for i, a in enumerate(names):
        for b in names[:i]:  # Written so that no all_different is recognised.
            lines.insert(0, f"var bool: {a}{b};")
            lines.append(f"constraint int_lin_le_imp([1, -1], [{a}, {b}], -1, {a}{b});")
            lines.insert(0, f"var bool: {b}{a};")
            lines.append(f"constraint int_lin_le_imp([1, -1], [{b}, {a}], -1, {b}{a});")
            lines.append(f"constraint bool_clause([{a}{b}, {b}{a}], []);")
    search = f"int_search([n, {', '.join(names)}], input_order, indomain_max, complete)"
    return "\n".join([*lines, f"solve :: {search} minimize n;"])


@pytest.fixture
def file(tmp_path):
    def write(text):
        (path := tmp_path / "model.fzn").write_text(text)
        return str(path)

    return write


@pytest.mark.parametrize(
    ("goal", "flags", "expected"),
    [
        ("satisfy", [], SOLUTIONS[0]),
        ("satisfy", ["-i"], SOLUTIONS[0]),
        ("satisfy", ["-a"], "".join(SOLUTIONS) + "==========\n"),
        ("satisfy", ["-n", "2"], "".join(SOLUTIONS[:2])),
        ("satisfy", ["-a", "-n", "1"], SOLUTIONS[0]),
        ("satisfy", ["-n", "9"], "".join(SOLUTIONS) + "==========\n"),
        ("maximize x", [], SOLUTIONS[2] + "==========\n"),
        ("maximize x", ["-f", "-r", "-7", "-p", "2"], SOLUTIONS[2] + "==========\n"),
        ("maximize x", ["-p", "0"], SOLUTIONS[2] + "==========\n"),
        ("maximize 5", ["-a"], SOLUTIONS[0] + "==========\n"),
    ],
)
def test_the_protocol(file, capsys, goal, flags, expected):
    assert fzn.run([*flags, file(f"{SMALL} solve {UPWARDS} {goal};")]) == 0
    assert capsys.readouterr() == (expected, "")


@pytest.mark.parametrize("flags", [[], ["-a"]])
def test_no_solution(file, capsys, flags):
    fzn.run([*flags, file(f"{SMALL} constraint int_lt(x, y); solve satisfy;")])
    assert capsys.readouterr().out == "=====UNSATISFIABLE=====\n"
    fzn.run([*flags, file(f"var int: x; constraint int_eq_reif(x, {2**40}, true); solve satisfy;")])
    out, err = capsys.readouterr()
    assert out == "=====UNKNOWN=====\n" and "x is unbounded" in err


def test_intermediate_solutions_improve(file, capsys):
    fzn.run(["-i", "-s", file(f"var 1..5000: x :: output_var; solve {UPWARDS} maximize x;")])
    lines = capsys.readouterr().out.splitlines()
    values = [int(line[4:-1]) for line in lines if line.startswith("x = ")]
    assert values == sorted(set(values)) and values[-1] == 5000
    assert {"==========", "%%%mzn-stat: objective=5000"} <= set(lines)
    assert lines[-1] == "%%%mzn-stat-end"


def test_the_time_limit_covers_reading(file, capsys):
    assert fzn.run(["-t", "1", file(pigeons())]) == 0
    assert capsys.readouterr().out == "=====UNKNOWN=====\n"


def test_a_time_limit_does_not_wait_for_the_compiler(file, tmp_path):
    """While this test holds the compiler's lock, no kernel can be built."""
    (folder := tmp_path / "cache").mkdir()
    command = [sys.executable, "-c", "from prunus.ui.cli.fzn import main; main()", "-t", "200000"]
    with FileLock(folder / "compiling.lock"):
        done = subprocess.run(
            [*command, file(f"var 1..999999: z; {SMALL} solve maximize x;")],
            env=os.environ | {"PRUNUS_CACHE": str(folder)},
            capture_output=True,
            text=True,
        )
        assert (done.stdout, done.stderr) == (SOLUTIONS[2] + "==========\n", "")
        before = set(folder.glob("*.code"))
    while set(folder.glob("*.code")) == before:  # The compiler outlives the solver.
        time.sleep(0.1)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_keeps_the_best_solution(file, number):
    command = [sys.executable, "-c", "from prunus.ui.cli.fzn import main; main()", "-v"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, file(pigeons())], **pipes) as process:
        try:
            assert any("objective 40" in line for line in process.stderr)
            process.send_signal(number)
            assert process.communicate()[0] == "n = 40;\n----------\n"
            assert process.returncode == 0
        finally:
            process.kill()


def test_an_error_goes_to_standard_error(file, capsys):
    assert fzn.run([path := file("var float: f; solve satisfy;")]) == 2
    out, err = capsys.readouterr()
    assert not out and err.startswith(f"error: {path}, line 1: f is a float")


@pytest.mark.parametrize("writable", [True, False])
def test_the_configuration_needs_no_search_path(tmp_path, monkeypatch, capsys, writable):
    if not writable:
        (tmp_path / "cache").write_text("a file in the way")
    monkeypatch.setenv("PRUNUS_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    assert fzn.run(["--solver-path"]) == 0
    settings = json.loads(Path(capsys.readouterr().out.strip(), "prunus.msc").read_text())
    assert Path(settings["executable"]).is_absolute() and Path(settings["executable"]).is_file()
    assert Path(settings["mznlib"], "redefinitions.mzn").is_file()
    assert settings["version"] == __version__


def test_through_the_constraint_command(file, tmp_path, capsys):
    def prunus(*words):
        with pytest.raises(SystemExit) as stop:
            cli.main(["csp", *words, file(f"{SMALL} solve maximize x;")])
        assert stop.value.code == 0
        return capsys.readouterr().out

    assert prunus("solve", "--output", str(tmp_path / "out")) == SOLUTIONS[2] + "==========\n"
    assert (tmp_path / "out").read_text() == SOLUTIONS[2]
    assert json.loads(prunus("solve", "--json"))["solution"] == {"x": 3}
    assert json.loads(prunus("count", "--json"))["count"] == 5
