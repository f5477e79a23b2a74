"""FlatZinc in CP-SAT, whose Python package has no reader for it. It shares no code with ours."""

import json
import re
import sys
from functools import partial

from ortools.sat.python import cp_model
from ortools.sat.python.cp_model import Domain, LinearExpr

INTS, VARS, BOOLS = (f"array[int] of {kind}" for kind in ("int", "var int", "var bool"))
_TASKS = f"{VARS}: d, {VARS}: r, var int: b"
_OPTIONAL = "[occurs(t) | t in s], [deopt(t) | t in s]"
_NO_OVERLAP = f"predicate cp_no_overlap({BOOLS}: on, {VARS}: s, {VARS}: d);"
_CUMULATIVE = f"predicate cp_cumulative({BOOLS}: on, {VARS}: s, {_TASKS});"
_SHIFTED = "[v - min(index_set(x)) | v in x]"
LIBRARY = {
    "redefinitions": f"""include "nosets.mzn"; {_NO_OVERLAP} {_CUMULATIVE}
        predicate cp_circuit({VARS}: x, bool: may_stay);"""
    + "".join(
        f"""predicate int_{relation}_imp(var int: a, var int: b, var bool: r);
        predicate int_lin_{relation}_imp({INTS}: a, {VARS}: x, int: c, var bool: r);"""
        for relation in ("eq", "ne", "le", "lt")
    ),
    "redefinitions-2.0": f"""
        predicate bool_clause_reif({BOOLS}: p, {BOOLS}: n, var bool: r);
        predicate array_int_maximum(var int: m, {VARS}: x);
        predicate array_int_minimum(var int: m, {VARS}: x);""",
    "fzn_all_different_int": f"predicate fzn_all_different_int({VARS}: x);",
    "fzn_circuit": f"predicate fzn_circuit({VARS}: x) = cp_circuit({_SHIFTED}, false);",
    "fzn_subcircuit": f"predicate fzn_subcircuit({VARS}: x) = cp_circuit({_SHIFTED}, true);",
    "fzn_cumulative": f"""predicate fzn_cumulative({VARS}: s, {_TASKS}) =
        cp_cumulative([true | t in s], s, d, r, b);""",
    "fzn_cumulative_opt": f"""predicate fzn_cumulative_opt(array[int] of var opt int: s, {_TASKS}) =
        cp_cumulative({_OPTIONAL}, d, r, b);""",
    "fzn_disjunctive": f"""predicate fzn_disjunctive({VARS}: s, {VARS}: d) =
        cp_no_overlap([t > 0 | t in d], s, d) /\\ forall(t in d)(t >= 0);""",
    "fzn_disjunctive_strict": f"""predicate fzn_disjunctive_strict({VARS}: s, {VARS}: d) =
        cp_no_overlap([true | t in s], s, d);""",
    "fzn_disjunctive_opt": f"""
        predicate fzn_disjunctive_opt(array[int] of var opt int: s, {VARS}: d) = cp_no_overlap(
            [occurs(s[i]) /\\ d[i] > 0 | i in index_set(s)], [deopt(t) | t in s], d
        ) /\\ forall(t in d)(t >= 0);""",
    "fzn_diffn": f"predicate fzn_diffn({VARS}: x, {VARS}: y, {VARS}: w, {VARS}: h);",
    "fzn_inverse": f"""predicate cp_inverse({VARS}: f, {VARS}: g);
        predicate fzn_inverse({VARS}: f, {VARS}: g) = length(f) = length(g) /\\ cp_inverse(
            [v - min(index_set(g)) | v in f], [v - min(index_set(f)) | v in g]);""",
    "fzn_table_int": f"""predicate cp_table({VARS}: x, {INTS}: t);
        predicate fzn_table_int({VARS}: x, array[int, int] of int: t) = cp_table(x, array1d(t));""",
    "fzn_regular": f"""predicate cp_regular({VARS}: x, int: S, {INTS}: d, int: q, {INTS}: F);
        predicate fzn_regular({VARS}: x, int: Q, int: S, array[int, int] of int: d, int: q,
            set of int: F) = cp_regular(x, S, array1d(d), q, [f | f in F]);""",
}
"""The MiniZinc files that keep whole the global constraints which CP-SAT has."""

_WIDE = 2**31
_RELATIONS = {
    "eq": Domain(0, 0),
    "ne": Domain(0, 0).complement(),
    "le": Domain(cp_model.INT_MIN, 0),
    "lt": Domain(cp_model.INT_MIN, -1),
}
_SELECTIONS = {
    "first_fail": cp_model.CHOOSE_MIN_DOMAIN_SIZE,
    "anti_first_fail": cp_model.CHOOSE_MAX_DOMAIN_SIZE,
    "smallest": cp_model.CHOOSE_LOWEST_MIN,
    "largest": cp_model.CHOOSE_HIGHEST_MAX,
}
_CHOICES = {
    "indomain_max": cp_model.SELECT_MAX_VALUE,
    "indomain_split": cp_model.SELECT_LOWER_HALF,
    "indomain_reverse_split": cp_model.SELECT_UPPER_HALF,
    "indomain_median": cp_model.SELECT_MEDIAN_VALUE,
}
_AS_JSON = [
    (r'"(?:[^"\\]|\\.)*"', "text"),
    (r"\b[A-Za-z_]\w*", r'"\g<0>"'),
    (r'("\w+")\(', r"[\1,"),
    (r"\)", "]"),
    (r"\{([^}]*)\}", r'{"values":[\1]}'),
    (r"(-?\d+)\.\.(-?\d+)", r'{"range":[\1,\2]}'),
]
"""A call becomes a list that begins with its name."""


def install(folder):
    """Write the library, and return the file to give to `minizinc --solver`."""
    (library := folder / "cpsat").mkdir()
    for name, text in LIBRARY.items():
        (library / f"{name}.mzn").write_text(text)
    solver = {"id": "cpsat", "name": "CP-SAT", "version": "1", "mznlib": str(library)}
    solver["executable"] = sys.executable  # MiniZinc wants one, though it only compiles here.
    (path := folder / "cpsat.msc").write_text(json.dumps(solver))
    return path


class Translation:
    """Of a file as MiniZinc writes it, with an item on each line."""

    def __init__(self, path):
        self.model = cp_model.CpModel()
        self._names = {"true": 1, "false": 0}
        for line in path.read_text().splitlines():
            word, _, rest = line.rstrip("; ").partition(" ")
            if word == "constraint":
                self._post(*self._value(rest.partition("::")[0]))
            elif word == "solve":
                self._goal(rest)
            elif word and word not in ("predicate", "%"):
                self._declare(line.rstrip("; "))

    def _value(self, text):
        for pattern, replacement in _AS_JSON:
            text = re.sub(pattern, replacement, text)
        return self._resolved(json.loads(text))

    def _resolved(self, item):
        if isinstance(item, list):
            return [self._resolved(each) for each in item]
        if isinstance(item, dict):
            return Domain(*item["range"]) if "range" in item else Domain.from_values(item["values"])
        return self._names.get(item, item) if isinstance(item, str) else item

    def _declare(self, line):
        kind, name, value = re.fullmatch(r"(.*?): (\w+).*?(?: = ([^=\"]*))?", line).groups()
        if not kind.startswith("var "):
            self._names[name] = self._value(value)
            return
        known = {"bool": Domain(0, 1), "int": Domain(-_WIDE, _WIDE)}
        domain = known[kind[4:]] if kind[4:] in known else self._value(kind[4:])
        self._names[name] = self.model.new_int_var_from_domain(domain, "")
        if value is not None:
            self.model.add(self._names[name] == self._value(value))

    def _goal(self, text):
        annotations, goal, objective = re.fullmatch(
            r"(.*)\b(satisfy|minimize|maximize) ?(\S*)", text
        ).groups()
        if objective:
            getattr(self.model, goal)(self._value(objective))
        for annotation in annotations.split("::")[1:]:
            self._search(self._value(annotation))

    def _search(self, annotation):
        match annotation:
            case ["seq_search", phases]:
                for phase in phases:
                    self._search(phase)
            case ["int_search" | "bool_search", cells, select, choose, *_]:
                self.model.add_decision_strategy(
                    [cell for cell in cells if not isinstance(cell, int)],
                    _SELECTIONS.get(select, cp_model.CHOOSE_FIRST),
                    _CHOICES.get(choose, cp_model.SELECT_MIN_VALUE),
                )

    def _post(self, name, *given):
        test, control = re.fullmatch(r"(\w+?)(?:_(reif|imp))?", name).groups()
        if test in ("array_bool_and", "array_bool_or", "bool_and", "bool_or", "bool_xor"):
            control = control or ("reif" if test != "bool_xor" or len(given) == 3 else None)
        *arguments, switch = given if control else (*given, 1)
        if (ways := self._holding_and_failing(test, arguments)) is None:
            self._post_other(name, given)
        elif isinstance(switch, int):
            if switch or control == "reif":
                ways[1 - switch]()
        else:
            ways[0]().only_enforce_if(switch)
            if control == "reif":
                ways[1]().only_enforce_if(~switch)

    def _holding_and_failing(self, test, arguments):
        """For what can be reified: a function to post it, and one to post its negation."""
        m = self.model

        def negated(literals):
            return [1 - x if isinstance(x, int) else ~x for x in literals]

        def clause(literals):
            return partial(m.add_bool_or, literals), partial(m.add_bool_and, negated(literals))

        def within(expression, domain):
            post = partial(m.add_linear_expression_in_domain, expression)
            return partial(post, domain), partial(post, domain.complement())

        match test.split("_"), arguments:
            case ["int" | "bool", "lin", relation], [factors, terms, total]:
                return within(LinearExpr.weighted_sum(terms, factors) - total, _RELATIONS[relation])
            case ["int" | "bool", relation], [a, b] if relation in _RELATIONS:
                return within(a - b, _RELATIONS[relation])
            case ["bool2int"], [a, b]:
                return within(a - b, _RELATIONS["eq"])
            case ["bool", "not" | "xor"], [a, b]:
                return within(a + b - 1, _RELATIONS["eq"])
            case ["set", "in"], [a, domain]:
                return within(a, domain)
            case ["bool", "clause"], [positive, negative]:
                return clause(positive + negated(negative))
            case (["array", "bool", "or"], [literals]) | (["bool", "or"], literals):
                return clause(literals)
            case (["array", "bool", "and"], [literals]) | (["bool", "and"], literals):
                return clause(negated(literals))[::-1]
        return None

    def _post_other(self, name, given):
        m = self.model
        match name, given:
            case _, [index, entries, result] if name.endswith("_element"):
                m.add_element(index - 1, entries, result)
            case ("array_int_maximum", [result, terms]) | ("int_max", [*terms, result]):
                m.add_max_equality(result, terms)
            case ("array_int_minimum", [result, terms]) | ("int_min", [*terms, result]):
                m.add_min_equality(result, terms)
            case "int_abs", [a, result]:
                m.add_abs_equality(result, a)
            case "int_plus", [a, b, result]:
                m.add(a + b == result)
            case "int_times", [a, b, result]:
                m.add_multiplication_equality(result, [a, b])
            case "int_pow" | "int_pow_fixed", [a, int(power), result]:
                m.add_multiplication_equality(result, [a] * power)
            case "int_div", [a, b, result]:
                m.add_division_equality(result, a, self._equal(b, _RELATIONS["ne"]))
            case "int_mod", [a, b, result]:
                m.add_abs_equality(size := m.new_int_var(1, _WIDE, ""), b)
                m.add_modulo_equality(result, a, size)
            case "array_bool_xor", [literals]:
                m.add_bool_xor(literals)
            case "fzn_all_different_int", [terms]:
                m.add_all_different(terms)
            case "cp_inverse", [forwards, backwards]:
                m.add_inverse(forwards, backwards)
            case "cp_table", [terms, cells]:
                width = len(terms)
                rows = [cells[start : start + width] for start in range(0, len(cells), width)]
                m.add_allowed_assignments(terms, rows)
            case "cp_regular", [terms, letters, targets, first, final]:
                moves = [(n // letters + 1, n % letters + 1, q) for n, q in enumerate(targets) if q]
                m.add_automaton(terms, first, final, moves)
            case "cp_circuit", [successors, may_stay]:
                self._circuit(successors, may_stay)
            case "cp_no_overlap", tasks:
                m.add_no_overlap(self._intervals(*tasks))
            case "cp_cumulative", [*tasks, demands, capacity]:
                m.add_cumulative(self._intervals(*tasks), demands, capacity)
            case "fzn_diffn", [xs, ys, widths, heights]:
                always = [1] * len(xs)
                across = self._intervals(always, xs, widths)
                m.add_no_overlap_2d(across, self._intervals(always, ys, heights))
            case _:
                raise NotImplementedError(f"CP-SAT has no translation of {name}")

    def _equal(self, term, allowed):
        domain = _domain(term).intersection_with(allowed)
        self.model.add((twin := self.model.new_int_var_from_domain(domain, "")) == term)
        return twin

    def _circuit(self, successors, may_stay):
        m, arcs = self.model, []
        for node, successor in enumerate(successors):
            allowed = _domain(successor)
            own = {
                to: m.new_bool_var("")
                for to in range(len(successors))
                if allowed.contains(to) and (may_stay or to != node)
            }
            m.add_exactly_one(own.values())
            for to, used in own.items():
                m.add(successor == to).only_enforce_if(used)
                m.add(successor != to).only_enforce_if(~used)
                arcs.append((node, to, used))
        m.add_circuit(arcs)

    def _intervals(self, presences, starts, sizes):
        m, intervals = self.model, []
        for present, start, size in zip(presences, starts, sizes, strict=True):
            if isinstance(size, int) or isinstance(start, int):
                end = start + size
            else:
                end = m.new_int_var_from_domain(_domain(start).addition_with(_domain(size)), "")
            intervals.append(m.new_optional_interval_var(start, size, end, present, ""))
        return intervals


def _domain(term):
    return Domain(term, term) if isinstance(term, int) else term.domain
