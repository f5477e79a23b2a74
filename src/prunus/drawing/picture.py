"""A whole picture: for the workbench, which has the style already, or to stand alone."""

from __future__ import annotations

import math
import re
import textwrap
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from prunus.drawing.markup import Markup, joined, rect, tag, text, width_of

_PALETTE = re.compile(r"--([\w-]+): light-dark\((\S+), (\S+)\);")
_COLOUR = re.compile(r"var\(--([\w-]+)\)")
_CAPTION_LINE, _NARROWEST_CAPTION = 18, 320


@dataclass(frozen=True)
class Picture:
    width: float
    height: float
    title: str
    body: Markup

    def inline(self) -> Markup:
        return self._svg(self.body)

    def standalone(self) -> Markup:
        """With its own background and style, which follows a dark setting where that is known."""
        paper = rect("paper", 0, 0, math.ceil(self.width), math.ceil(self.height), 8)
        return self._svg(joined(style_for(paper + self.body), paper, self.body))

    def captioned(self, sentence: str) -> Picture:
        width = max(self.width, _NARROWEST_CAPTION)
        lines = textwrap.wrap(sentence, int((width - 32) / width_of("x", 12)))
        caption = [
            text("", (width / 2, self.height + _CAPTION_LINE * row), words, 12)
            for row, words in enumerate(lines)
        ]
        body = tag("g", "", self.body, transform=f"translate({(width - self.width) / 2:g})")
        height = self.height + _CAPTION_LINE * len(lines) + 4
        return Picture(width, height, self.title, joined(body, caption))

    def _svg(self, body: Markup) -> Markup:
        width, height = math.ceil(self.width), math.ceil(self.height)
        return tag(
            "svg", "prunus", body, xmlns="http://www.w3.org/2000/svg", role="group",
            aria_label=self.title, width=width, height=height, viewBox=f"0 0 {width} {height}",
        )  # fmt: skip


def asset(name: str) -> str:
    return files(__package__).joinpath("static", name).read_text("utf-8")


def style_for(markup: str) -> Markup:
    """Only the rules that it uses, with plain colours: editors and converters know no variables."""
    used = {"prunus", *" ".join(re.findall(r'class="([^"]*)"', markup)).split()}
    rules = [rule for rule, needs in _rules() if needs <= used]
    palette = _PALETTE.findall(asset("pictures.css"))
    light = _coloured(rules, {name: colour for name, colour, _ in palette})
    dark = _coloured(rules, {name: colour for name, _, colour in palette})
    return tag("style", "", Markup(f"{light}@media (prefers-color-scheme: dark) {{{dark}}}"))


@cache
def _rules() -> list[tuple[str, set[str]]]:
    """Each with the classes that its selector needs."""
    rules = [rule for rule in asset("pictures.css").splitlines() if rule.startswith(".prunus")]
    return [(rule, set(re.findall(r"\.([\w-]+)", rule.partition("{")[0]))) for rule in rules]


def _coloured(rules: list[str], palette: dict[str, str]) -> str:
    return _COLOUR.sub(lambda name: palette[name[1]], "".join(rules))
