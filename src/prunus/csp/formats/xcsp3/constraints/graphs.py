"""circuit and flow."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from prunus.csp import any_of, circuit, linear
from prunus.csp.formats.xcsp3.constraints.connection import shifted
from prunus.csp.formats.xcsp3.document import Fault
from prunus.csp.formats.xcsp3.form import Form
from prunus.csp.formats.xcsp3.operators import weighted_sum
from prunus.csp.formats.xcsp3.terms import (
    Number,
    as_expression,
    as_integer,
    as_number,
    possible,
    require_same_length,
    total,
)


def subcircuit(form: Form) -> Iterator[Any]:
    """One circuit of two places or more. A place that is not on it is its own successor."""
    terms, start = form.indexed("list", as_number)
    start = form.node.number("startIndex", start)
    successors = [shifted(term, start) for term in terms]
    visited = [as_expression(term) != place for place, term in enumerate(successors)]
    optional = [place for place, term in enumerate(terms) if place + start in possible(term)]
    size = form.single("size", as_number) if form.has("size") else None
    if size is not None:
        yield total(visited) == size
    if not optional or (isinstance(size, int) and size == len(terms)):
        yield [visited, circuit(successors)]
    else:
        yield circuit(successors, optional)
        if len(optional) == len(terms):
            yield any_of(visited)


def flow(form: Form) -> Iterator[Any]:
    """What leaves a node, less what enters it, is its balance."""
    flows, balances = form.numbers(), form.numbers("balance")
    arcs = form.matrix("arcs", as_integer)
    require_same_length(list=flows, arcs=arcs)
    if any(len(arc) != 2 for arc in arcs):
        raise Fault("an arc must be a pair of nodes")
    nodes = {node for arc in arcs for node in arc}
    first = min(nodes) if nodes and len(nodes) == len(balances) else 0
    if not all(0 <= node - first < len(balances) for node in nodes):
        raise Fault(f"the arcs must join the {len(balances)} nodes of <balance>, numbered in a row")
    signs: list[list[int]] = [[] for _ in balances]
    amounts: list[list[Number]] = [[] for _ in balances]
    for arc, amount in zip(arcs, flows, strict=True):
        for node, sign in zip(arc, (1, -1), strict=True):
            signs[node - first].append(sign)
            amounts[node - first].append(amount)
    yield [linear(*net) == balance for *net, balance in zip(signs, amounts, balances, strict=True)]
    if form.has("weights"):
        weights = form.numbers("weights")
        require_same_length(list=flows, weights=weights)
        yield form.condition()(weighted_sum(weights, flows))
