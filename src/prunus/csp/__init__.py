"""Constraint solving: state a problem in Python, and get a solution, the best, all, or why none."""

from prunus.csp.arrays import Array, array
from prunus.csp.constraints.all_different import all_different
from prunus.csp.constraints.counting import cardinality, count
from prunus.csp.constraints.permutations import circuit, inverse
from prunus.csp.constraints.scheduling import cumulative, no_overlap, no_overlap_2d
from prunus.csp.constraints.sequences import lex, regular
from prunus.csp.constraints.table import table
from prunus.csp.errors import Interrupted, ModelError, NoSolutionError, OutOfTime, PredicateError
from prunus.csp.expressions import Expression
from prunus.csp.functions import all_of, any_of, element, linear, maximum, minimum, where
from prunus.csp.graph import Graph
from prunus.csp.model import Model
from prunus.csp.predicates import predicate
from prunus.csp.result import Result, Solution
from prunus.csp.variables import Variable

__all__ = [
    "Array",
    "Expression",
    "Graph",
    "Interrupted",
    "Model",
    "ModelError",
    "NoSolutionError",
    "OutOfTime",
    "PredicateError",
    "Result",
    "Solution",
    "Variable",
    "all_different",
    "all_of",
    "any_of",
    "array",
    "cardinality",
    "circuit",
    "count",
    "cumulative",
    "element",
    "inverse",
    "lex",
    "linear",
    "maximum",
    "minimum",
    "no_overlap",
    "no_overlap_2d",
    "predicate",
    "regular",
    "table",
    "where",
]
