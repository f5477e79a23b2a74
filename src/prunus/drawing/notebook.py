"""HTML for a notebook's output cell."""

from __future__ import annotations

import json
from collections.abc import Iterable

from prunus.drawing.film import Film
from prunus.drawing.markup import Content, Markup, tag
from prunus.drawing.picture import asset, style_for

_MOUNT = """
for (const root of document.querySelectorAll(".prunus[data-film]")) {
  const film = { ...JSON.parse(root.dataset.film), svg: root.querySelector(".stage").innerHTML };
  delete root.dataset.film;
  const [slider, sentence] = ["input", "p"].map((name) => root.querySelector(name));
  const show = project(root.querySelector(".stage"), film);
  slider.hidden = false;
  slider.oninput = () => (sentence.textContent = show(slider.valueAsNumber).sentence);
}
"""


def card(picture: Content, facts: Iterable[tuple[str, str]]) -> Markup:
    rows = (
        tag("div", "fact", tag("b", "", label), tag("span", "", words))
        for label, words in facts
        if words
    )
    return _styled(tag("div", "prunus card", tag("div", "stage", picture), rows))


def player(film: Film) -> Markup:
    """The last step, and a slider through all of them where the notebook may run scripts."""
    data, last = film.to_json(), len(film.captions) - 1
    slider = tag("input", "", type="range", max=last, value=last, aria_label="step", hidden="")
    parts = tag("div", "stage", data.pop("svg")), slider, tag("p", "", film.captions[last].sentence)
    root = tag("div", "prunus card", parts, data_film=json.dumps(data))
    script = tag("script", "", Markup(f"{{{asset('film.js').replace('export ', '')}{_MOUNT}}}"))
    return Markup(style_for(root + "".join(data["pieces"])) + root + script)


def _styled(markup: Markup) -> Markup:
    return Markup(style_for(markup) + markup)
