"""Chess pieces as outlines, since fonts draw them unevenly or as emoji."""

from __future__ import annotations

from prunus.drawing.markup import Markup, Point, circle, tag

_SIDE = 48
_FOOT = "M12 41v-2q0-3 3-3h18q3 0 3 3v2z"
_OUTLINES = {
    "P": "M17 36q4-6 4-12h-3v-3h3a5.5 5.5 0 1 1 6 0h3v3h-3q0 6 4 12z",
    "R": "M16 36l2-17-4-3V9h5v3h3V9h4v3h3V9h5v7l-4 3 2 17z",
    "N": "M16 36q0-7 7-11l1-4-6 2-3 3q-4 0-5-4l8-10 1-6 4 4q12 1 11 26z",
    "B": "M18 36l3-6h-3v-3h1q-7-8 3-16a2.8 2.8 0 1 1 4 0l2 2-4 6 2 1 4-5q4 6-1 12h1v3h-3l3 6z",
    "Q": "M15 36L8 15l8 9 0-14 6 12 2-14 2 14 6-12v14l8-9-7 21z",
    "K": "M16 36Q5 22 13 18q5-2 9 2v-7h-3V9h3V5h4v4h3v4h-3v7q4-4 9-2 8 4-3 18z",
}
_CROWN_BALLS = ((8, 14), (16, 9), (24, 7), (32, 9), (40, 14))


def chessman(letter: str, centre: Point, side: float) -> Markup:
    """Capitals are White's, as in FEN. It fills a square of that side."""
    kind, colour = letter.upper(), "white" if letter.isupper() else "black"
    parts = [tag("path", colour, d=_OUTLINES[kind] + _FOOT)]
    if kind == "Q":
        parts += [circle(colour, ball, 2.2) for ball in _CROWN_BALLS]
    if kind == "N":
        parts.append(circle("on-light" if letter.isupper() else "on-dark", (20, 15), 1.3))
    x, y = centre[0] - side / 2, centre[1] - side / 2
    return tag("g", "", parts, transform=f"translate({x:g} {y:g}) scale({side / _SIDE:.3g})")
