"""SVG and HTML. Any text that is not already `Markup` is escaped, so users' text stays text."""

from __future__ import annotations

import html
import re
import unicodedata
from collections.abc import Iterable
from typing import TypeAlias

Point = tuple[float, float]

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_LETTER_WIDTH = 0.61
"""As a share of the font's size. Nothing here can measure text, so it errs on the wide side."""


class Markup(str):
    """Text that is safe to put into a document as it is."""


Content: TypeAlias = "str | Iterable[Content] | None"


def joined(*contents: Content) -> Markup:
    return Markup("".join(map(_escaped, contents)))


def _escaped(content: Content) -> str:
    if isinstance(content, Markup):
        return content
    if isinstance(content, str):
        return html.escape(_NOT_IN_XML.sub("\ufffd", content))
    return "" if content is None else joined(*content)


def tag(name: str, look: str = "", /, *contents: Content, **attributes: object) -> Markup:
    """`look` is its classes. In an attribute's name, `_` stands for `-`."""
    written = "".join(
        f' {key.replace("_", "-")}="{_escaped(_value(value))}"'
        for key, value in {"class": " ".join(look.split()) or None, **attributes}.items()
        if value is not None
    )
    return Markup(f"<{name}{written}>{joined(*contents)}</{name}>")


def _value(value: object) -> str:
    return f"{round(value, 2):.10g}" if isinstance(value, float) else f"{value}"


def group(look: str, *contents: Content, at: Point | None = None, **attributes: object) -> Markup:
    shift = None if at is None else f"translate({_points([at])})"
    return tag("g", look, *contents, transform=shift, **attributes)


def rect(look: str, x: float, y: float, width: float, height: float, radius: float = 0) -> Markup:
    return tag("rect", look, x=x, y=y, width=width, height=height, rx=radius or None)


def box(look: str, centre: Point, width: float, height: float, radius: float = 0) -> Markup:
    return rect(look, centre[0] - width / 2, centre[1] - height / 2, width, height, radius)


def circle(look: str, centre: Point, radius: float) -> Markup:
    return tag("circle", look, cx=centre[0], cy=centre[1], r=radius)


def line(look: str, *points: Point) -> Markup:
    return tag("polyline", look, points=_points(points), fill="none")


def polygon(look: str, *points: Point) -> Markup:
    return tag("polygon", look, points=_points(points))


def text(look: str, at: Point, words: object, size: float = 13, anchor: str = "middle") -> Markup:
    """Centred on the height of `at`."""
    x, y = at[0], at[1] + 0.35 * size
    return tag("text", look, str(words), x=x, y=y, font_size=size, text_anchor=anchor)


def _points(points: Iterable[Point]) -> str:
    return " ".join(f"{_value(x)},{_value(y)}" for x, y in points)


def width_of(words: str, size: float = 13) -> float:
    wide = sum(unicodedata.east_asian_width(letter) in "WF" for letter in words)
    return (len(words) + wide) * size * _LETTER_WIDTH


def shortened(words: str, most: int) -> str:
    return words if len(words) <= most else words[: most - 1] + "…"
