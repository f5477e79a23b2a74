"""The examples and the manual's code run as written."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def run(script):
    done = subprocess.run(
        [sys.executable, "-W", "error", script], capture_output=True, text=True, cwd=ROOT
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("script", sorted((ROOT / "examples").glob("*.py")), ids=lambda p: p.name)
def test_examples(script):
    solves_a_model = "prunus.csp" in script.read_text()
    assert ("optimal" if solves_a_model else "compiled=True") in run(script)


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/search.md",
        "docs/selective.md",
        "docs/mcts.md",
        "docs/hidden.md",
        "docs/equilibria.md",
        "docs/adapters.md",
        "docs/go.md",
        "docs/bridge.md",
        "docs/deduction.md",
        "docs/pictures.md",
        "docs/chess.md",
        "docs/matches.md",
        "docs/textbook.md",
        "docs/constraints.md",
        "docs/solving.md",
        "docs/csp-textbook.md",
        "docs/csp-command.md",
        "docs/files.md",
        "docs/learning.md",
        "docs/backgammon.md",
        "docs/cluster.md",
        "docs/python-constraint.md",
        "docs/tuning.md",
    ],
)
def test_first_example_of_a_page(page, tmp_path):
    script = tmp_path / "example.py"
    script.write_text(re.search(r"```python\n(.*?)```", (ROOT / page).read_text(), re.S)[1])
    assert run(script)


def test_the_constraint_example_of_the_readme(tmp_path):
    script = tmp_path / "example.py"
    script.write_text(re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.S)[1])
    assert run(script).startswith("optimal")


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(
            r"\]\(([\w./-]+)(?:#[\w-]*)?\)", re.sub(r"`[^`]*`", "", page.read_text())
        ):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
