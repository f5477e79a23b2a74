"""Constraint solving: state a problem in Python, and get a solution, the best, all, or why none."""

from prunus.csp.facade import Model
from prunus.csp.model.arrays import Array, array
from prunus.csp.model.constraints.calendars import Calendar
from prunus.csp.model.constraints.counting import cardinality, count
from prunus.csp.model.constraints.extensional import table
from prunus.csp.model.constraints.paths import along, multiple_circuit, travel
from prunus.csp.model.constraints.permutations import all_different, circuit, inverse
from prunus.csp.model.constraints.routes import Routes
from prunus.csp.model.constraints.scheduling import cumulative, no_overlap, no_overlap_2d
from prunus.csp.model.constraints.sequences import lex, regular
from prunus.csp.model.constraints.tasks import Interval, Placement, alternative
from prunus.csp.model.errors import (
    Interrupted,
    ModelError,
    NoSolutionError,
    OutOfTime,
    PredicateError,
)
from prunus.csp.model.expressions import Expression
from prunus.csp.model.functions import all_of, any_of, element, linear, maximum, minimum, where
from prunus.csp.model.keyed import KeyedArray
from prunus.csp.model.result import Front, Result, Sample, Solution
from prunus.csp.model.user_predicates import predicate
from prunus.csp.model.variables import Variable
from prunus.csp.pictures.graph import Graph

__all__ = [
    "Array",
    "Calendar",
    "Expression",
    "Front",
    "Graph",
    "Interrupted",
    "Interval",
    "KeyedArray",
    "Model",
    "ModelError",
    "NoSolutionError",
    "OutOfTime",
    "Placement",
    "PredicateError",
    "Result",
    "Routes",
    "Sample",
    "Solution",
    "Variable",
    "all_different",
    "all_of",
    "along",
    "alternative",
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
    "multiple_circuit",
    "no_overlap",
    "no_overlap_2d",
    "predicate",
    "regular",
    "table",
    "travel",
    "where",
]
