"""The syntax tree that is compiled is that of the code that runs."""

import ast
import linecache
import runpy
import sys

import pytest

from compiler.harness import agrees, refusal
from prunus.native.source import NoSourceError, syntax_of

ORIGINAL = "def g(x=0, y=0):\n    return x\n\ndef f(a, b):\n    return g(x=a) - b + 1\n"


def loaded(folder):
    path = folder / "rules.py"
    path.write_text(ORIGINAL)
    return path, runpy.run_path(str(path))["f"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("+ 1", "+ 2"),
        ("+ 1", "+ True"),
        ("- b", "+ b"),
        ("(a, b)", "(b, a)"),
        ("x=a", "y=a"),
        ("1\n", "(\n"),
    ],
)
def test_a_file_that_is_edited_after_it_was_loaded(tmp_path, old, new):
    path, function = loaded(tmp_path)
    path.write_text(ORIGINAL.replace(old, new))
    linecache.clearcache()
    assert "has changed" in refusal(function).problem


def test_an_edit_elsewhere_does_no_harm(tmp_path):
    path, function = loaded(tmp_path)
    path.write_text(ORIGINAL + "\nMORE = 1\n")
    assert ast.unparse(syntax_of(function)).endswith("b + 1")


def test_a_file_that_is_edited_and_loaded_again(tmp_path):
    path, function = loaded(tmp_path)
    syntax_of(function)
    path.write_text(ORIGINAL.replace("+ 1", "+ 100"))
    assert ast.unparse(syntax_of(runpy.run_path(str(path))["f"])).endswith("b + 100")


def test_a_file_that_is_gone(tmp_path):
    path, function = loaded(tmp_path)
    path.unlink()
    with pytest.raises(NoSourceError, match="not available"):
        syntax_of(function)


def test_lambdas_within_lambdas():
    outer = lambda a: lambda b: a - b  # noqa: E731
    assert ast.unparse(syntax_of(outer)) == "lambda a: lambda b: a - b"
    assert ast.unparse(syntax_of(outer(1))) == "lambda b: a - b"


@pytest.mark.filterwarnings("ignore")
def test_notebook_cells(tmp_path, monkeypatch):
    from IPython.core.interactiveshell import InteractiveShell

    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    shell = InteractiveShell()
    shell.run_cell("import math\ndef helper(a):\n    return math.floor(a / 2)")
    shell.run_cell("%pwd\nclass A:\n    def f(a):\n        return helper(a) + 1")
    assert agrees(shell.user_ns["A"].f).agreed == 6
    shell.run_cell("def helper(a):\n    return -a")
    assert agrees(shell.user_ns["A"].f).agreed == 6
