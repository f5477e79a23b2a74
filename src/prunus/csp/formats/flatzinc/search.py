"""The annotations of the solve item, as phases of search and first values."""

from __future__ import annotations

from typing import Any

from prunus.csp import Model
from prunus.csp.formats.flatzinc.program import Annotation, Var
from prunus.csp.formats.flatzinc.translation import Translation

_SELECTIONS = {
    name: name
    for name in (
        *("input_order", "first_fail", "anti_first_fail", "smallest", "largest"),
        *("max_regret", "dom_w_deg", "random"),
    )
}
_VALUES = {
    "indomain": "min",
    **{
        f"indomain_{name}": name
        for name in ("min", "max", "middle", "median", "random", "split", "reverse_split")
    },
    "outdomain_min": "not_min",
    "outdomain_max": "not_max",
}
_NEAREST = {
    "most_constrained": "first_fail",
    "indomain_interval": "indomain_split",
    "indomain_split_random": "indomain_random",
    "outdomain_median": "indomain_split",
    "outdomain_random": "indomain_random",
}
_FREEING = ("restart_luby", "restart_geometric", "restart_linear", "restart_constant")


class Search:
    def __init__(self, model: Model, translation: Translation, annotations: list[Any]) -> None:
        self._model, self._translation = model, translation
        self._phases = 0
        self._restarts = False
        self.departures: dict[str, None] = {}
        """In words, each way in which the search differs from what was asked."""
        # The far end of a made-up domain is a poor first value.
        self._hint(list(translation.guessed), [0] * len(translation.guessed))
        self._follow(annotations)

    @property
    def method(self) -> str:
        """An order meant for restarts can be hopeless without them. The portfolio restarts."""
        return "branching" if self._phases and not self._restarts else "auto"

    def _follow(self, annotations: list[Any]) -> None:
        for annotation in annotations:
            match annotation:
                case Annotation("seq_search" | "warm_start_array", [list() as inner]):
                    self._follow(inner)
                case Annotation(
                    "int_search" | "bool_search",
                    [list() as xs, Annotation(select), Annotation(value), *_],
                ):
                    self._branch(xs, select, value)
                case Annotation("warm_start", [list() as xs, list() as values]):
                    self._hint(xs, values)
                case Annotation("restart_none" | "empty_annotation"):
                    pass
                case Annotation(name) if name in (*_FREEING, "relax_and_reconstruct"):
                    self._restarts = True
                    self.departures[f"{name} is taken as free search"] = None
                case _:
                    self.departures[f"{getattr(annotation, 'name', annotation)} is ignored"] = None

    def _branch(self, xs: list[Any], select: str, value: str) -> None:
        select = self._known(select, _SELECTIONS, "dom_w_deg")
        value = self._known(value, _VALUES, "indomain_min")
        if open_terms := [self._translation.terms[x.place] for x in xs if self._is_open(x)]:
            self._model.branch(open_terms, select=select, value=value)
            self._phases += 1

    def _known(self, name: str, names: dict[str, str], default: str) -> str:
        if name not in names:
            nearest = _NEAREST[name] if _NEAREST.get(name) in names else default
            self.departures[f"{name} is taken as {nearest}"] = None
            name = nearest
        return names[name]

    def _hint(self, xs: list[Any], values: list[Any]) -> None:
        terms = self._translation.terms
        pairs = [
            (terms[x.place], int(value))
            for x, value in zip(xs, values, strict=False)
            if self._is_open(x) and isinstance(value, int) and int(value) in terms[x.place].domain
        ]
        if pairs:
            self._model.hint(*map(list, zip(*pairs, strict=True)))

    def _is_open(self, x: Any) -> bool:
        return isinstance(x, Var) and not isinstance(self._translation.terms[x.place], int)
