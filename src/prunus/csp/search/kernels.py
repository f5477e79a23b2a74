"""Every kernel of this half, for compiling them ahead of their first use."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from types import ModuleType

from prunus.csp.engine import propagators
from prunus.csp.engine.cdcl.search import run
from prunus.csp.engine.memory import index_by_event
from prunus.csp.engine.relaxation import relaxation
from prunus.csp.engine.user_branching import user_branch
from prunus.csp.search.decomposition import communities, layout
from prunus.csp.search.local import violations
from prunus.csp.search.local.kernel import advance
from prunus.csp.search.local.routing.annealing import anneal
from prunus.csp.search.local.routing.tour import improve_tour
from prunus.csp.search.local.schedules import dispatch
from prunus.csp.search.local.tabu_search import improve
from prunus.csp.search.portfolio.constraint_graph import grow
from prunus.csp.search.portfolio.jumps import jump
from prunus.csp.transform import presolve
from prunus.native.kernel import kernels_in, native


def functions() -> list[Callable[..., int]]:
    plugins = [*_taking(propagators, "Engine"), *_taking(violations, "Network")]
    plugins += [index_by_event, *_taking(propagators, "Store"), *_taking(presolve, "Store")]
    subsolvers: list[Callable[..., int]] = [
        anneal,
        improve_tour,
        advance,
        dispatch,
        improve,
        grow,
        jump,
        communities.relabel,
        *layout.KERNELS,
    ]
    return [run, user_branch, *subsolvers, *relaxation.KERNELS, *plugins]


def loaders() -> list[Callable[[], object]]:
    return [partial(native, function) for function in functions()]


def _taking(package: ModuleType, record: str) -> Iterator[Callable[..., int]]:
    """The functions that are called by address. Their helpers are marked, and they are not."""
    for function in kernels_in(package):
        first = next(iter(function.__annotations__.values()))
        if getattr(first, "__name__", first) == record:
            yield function
