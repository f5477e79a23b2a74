"""What only a separate process shows."""

import json
import signal
import subprocess
import sys

import pytest

import prunus

PRUNUS = [sys.executable, "-m", "prunus"]


def test_version():
    run = subprocess.run([*PRUNUS, "--version"], capture_output=True, text=True, check=True)
    assert run.stdout == f"prunus {prunus.__version__}\n"


@pytest.mark.parametrize("command", [[], ["game"], ["game", "solve"], ["csp", "solve"]])
def test_help_loads_nothing_heavy(command):
    traced = [sys.executable, "-X", "importtime", "-m", "prunus", *command, "--help"]
    run = subprocess.run(traced, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "Usage: prunus" in run.stdout
    assert "typer" in loaded
    assert not loaded & {"numpy", "numba", "rich", "prunus.games", "prunus.csp"}


def test_json_is_alone_on_standard_output(pile, tmp_path):
    noise = "import os; print('loading'); os.write(1, b'raw')"
    file = pile("def evaluate(self): print('thinking'); return 0", after=noise)
    command = [*PRUNUS, "game", "analyze", file, "--depth", "2", "--json"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert json.loads(run.stdout)["depth"] >= 2
    assert all(word in run.stderr for word in ("loading", "raw", "thinking"))


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_progress_shows_and_ctrl_c_keeps_the_best_so_far():
    command = [*PRUNUS, "game", "solve", "connect4", "--set", "width=9", "--seconds=60", "--json"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        assert any("nodes" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        answer = json.loads(process.communicate()[0])
    assert (process.returncode, answer["interrupted"], answer["proven"]) == (0, True, False)
    assert answer["move"] in list("123456789")


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_counting_shows_progress_and_ctrl_c_keeps_the_count():
    command = [*PRUNUS, "csp", "count", "queens", "--set", "n=19", "--seconds=60", "--json"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        assert any("solutions so far" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        answer = json.loads(process.communicate()[0])
    assert (process.returncode, answer["interrupted"], answer["complete"]) == (0, True, False)
    assert answer["count"] > 0
