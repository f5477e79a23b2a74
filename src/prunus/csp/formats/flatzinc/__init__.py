"""FlatZinc, the language that MiniZinc compiles its models to.

`parser` reads a `Program` from `tokens`, and most of its items by `shortcuts`. `bounds` narrows its
domains, and `translation` states it with the `predicates` and, for long runs of linear constraints,
as `slabs`. `search` follows its annotations, and `problem` solves it and writes the answers.
"""

from __future__ import annotations

from prunus.csp.formats.flatzinc.parser import parse
from prunus.csp.formats.flatzinc.problem import FlatZinc, Unbounded
from prunus.csp.formats.source import Source
from prunus.csp.model.runtime import in_bulk

__all__ = ["FlatZinc", "Unbounded", "read"]


def read(source: Source) -> FlatZinc:
    with in_bulk(source.data.count(b";")):
        return FlatZinc(parse(source))
