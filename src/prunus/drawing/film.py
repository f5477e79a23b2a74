"""A picture that changes step by step, kept as its changes.

The picture is a stack of slots. A player needs only to know what each slot holds from which step
on, so all that knows an algorithm stays in Python.
"""

from __future__ import annotations

import operator
from bisect import bisect_right
from collections.abc import Hashable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from prunus.drawing.markup import Markup, Point, joined, tag
from prunus.drawing.picture import Picture


@dataclass(frozen=True)
class Caption:
    """What stands beside the picture at one step."""

    sentence: str
    line: int | None = None
    """Of the pseudocode."""
    focus: Point | None = None
    facts: dict[str, str] = field(default_factory=dict)
    queue: Sequence[str] | None = None


class Film:
    def __init__(self, backdrop: Picture, code: Sequence[str]) -> None:
        self.backdrop, self.code = backdrop, code
        self.captions: list[Caption] = []
        self._slots: dict[tuple[int, Hashable], list[tuple[int, Markup]]] = {}

    def show(self, layer: int, key: Hashable, markup: Markup) -> None:
        """Fill a slot, from the step under way. Higher layers lie on top."""
        changes = self._slots.setdefault((layer, key), [])
        if not changes or changes[-1][1] != markup:
            changes.append((len(self.captions), markup))

    def end_step(self, caption: Caption) -> None:
        self.captions.append(caption)

    def still(self, step: int) -> Picture:
        return self._with([self._held(changes, step) for changes in self._stack()])

    def to_json(self) -> dict[str, Any]:
        """What `film.js` plays. The picture is that of the last step."""
        stack, last = self._stack(), len(self.captions) - 1
        pieces: dict[str, int] = {}
        slots = [[(at, pieces.setdefault(m, len(pieces))) for at, m in each] for each in stack]
        picture = self._with([tag("g", "slot", self._held(each, last)) for each in stack])
        return {
            "svg": picture.inline(),
            "pieces": list(pieces),
            "slots": slots,
            "captions": list(map(asdict, self.captions)),
            "code": list(self.code),
        }

    def _stack(self) -> list[list[tuple[int, Markup]]]:
        return [self._slots[key] for key in sorted(self._slots, key=operator.itemgetter(0))]

    @staticmethod
    def _held(changes: list[tuple[int, Markup]], step: int) -> Markup:
        count = bisect_right(changes, step, key=operator.itemgetter(0))
        return changes[count - 1][1] if count else Markup()

    def _with(self, slots: list[Markup]) -> Picture:
        back = self.backdrop
        return Picture(back.width, back.height, back.title, joined(back.body, slots))


def step_index(step: int, count: int) -> int:
    """As an index of a list, which may count from the end."""
    if not -count <= operator.index(step) < count:
        raise ValueError(f"there is no step {step}: there are {count:,}, counted from 0")
    return step % count
