"""Auto-tuning spaces stated as lambdas: CPU seconds to list every configuration."""

import ast
import json
import sys
from functools import partial

import constraint

from benchmarks.common import data, show, timed
from prunus.csp import Model

SPACES = {"dedispersion_milo": 11130, "hotspot_milo": 82984, "hotspot": 349853}


def read(name):
    """The domains, and each condition's text and variables. The files are trusted."""
    space = json.loads(data("csp", "tuning", f"{name}.json").read_text())["ConfigurationSpace"]
    domains = {p["Name"]: eval(p["Values"]) for p in space["TuningParameters"]}
    texts = [condition["Expression"] for condition in space["Conditions"]]
    return domains, [(text, _names(text)) for text in texts]


def _names(text):
    return sorted({node.id for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Name)})


def as_lambda(text, names):
    return eval(f"lambda {', '.join(names)}: {text}")


def prunus(domains, conditions):
    m = Model()
    variables = {name: m.var(name, values) for name, values in domains.items()}
    for text, names in conditions:
        m.require(as_lambda(text, names), *map(variables.get, names))
    return len(m.table())


def python_constraint(domains, conditions, as_text):
    problem = constraint.Problem()
    for name, values in domains.items():
        problem.addVariable(name, values)
    for text, names in conditions:
        problem.addConstraint(*([text] if as_text else [as_lambda(text, names), names]))
    return len(problem.getSolutionsOrderedList(list(domains)))


def run():
    totals = [0.0, 0.0]
    for name, size in SPACES.items():
        space = read(name)
        prunus(*space)  # Compile.

        def least(action, name=name, size=size):
            runs = [timed(action) for _ in range(3)]
            if any(count != size for count, _ in runs):
                sys.exit(f"{name} has {size} configurations, but {action} found {runs[0][0]}")
            return min(seconds for _, seconds in runs)

        ours = least(partial(prunus, *space))
        # The peer gets lambdas or its own constraint strings, whichever it is quicker with.
        theirs = min(least(partial(python_constraint, *space, text)) for text in (False, True))
        totals = [totals[0] + ours, totals[1] + theirs]
        show(name, _figures(ours, theirs))
    show("all", _figures(*totals), 10 * totals[0] <= totals[1])


def _figures(ours, theirs):
    return f"Prunus {ours:5.3f}  python-constraint2 {theirs:5.3f}  speed-up {theirs / ours:4.1f}"
