"""A result that remembers what it is about, so that a notebook can draw it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Self


class Drawable:
    """The drawing is no field of the result: it is not compared, copied or pickled."""

    def _drawn_by(self, draw: Callable[[Self], str]) -> Self:
        vars(self)["_draw"] = draw
        return self

    def _repr_html_(self) -> str | None:
        draw = vars(self).get("_draw")
        return None if draw is None else str(draw(self))

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_draw"}
