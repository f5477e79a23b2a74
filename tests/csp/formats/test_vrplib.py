"""The files of TSPLIB, VRPLIB and Solomon."""

import itertools
import math
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest

from prunus.csp.formats import FormatError, read

BAKERY = Path(__file__).parents[3] / "examples/files/deliveries.vrp"

SOLOMON = """R4

VEHICLE
NUMBER     CAPACITY
  25          10

CUSTOMER
CUST NO.  XCOORD.   YCOORD.    DEMAND   READY TIME  DUE DATE   SERVICE   TIME

    0      0          0          0          0        100          0
    1      1          1          4         10         12          5
    2      3          1.5        4          0          4          5
    3      0          7          4          0         50          5
"""


@pytest.fixture
def load(tmp_path):
    def loaded(text, **settings):
        (path := tmp_path / "problem").write_text(text)
        return read(path, **settings)

    return loaded


def tour(kind, *points):
    rows = "".join(f"{number} {x} {y}\n" for number, (x, y) in enumerate(points, 1))
    head = f"TYPE: TSP\nDIMENSION: {len(points)}\nEDGE_WEIGHT_TYPE: {kind}\n"
    return f"{head}NODE_COORD_SECTION\n{rows}EOF\n"


@pytest.mark.parametrize(
    ("kind", "points", "distance"),
    [
        ("EUC_2D", [(0, 0), (1.5e1, 2)], 15),
        ("EUC_2D", [(0, 0), (12.5, 0)], 13),
        ("CEIL_2D", [(0, 0), (15, 2)], 16),
        ("FLOOR_2D", [(0, 0), (15, 5)], 15),
        ("MAN_2D", [(0, 0), (-3, 4.2)], 7),
        ("MAX_2D", [(0, 0), (-3, 4.2)], 4),
        ("ATT", [(0, 0), (30, 40)], 16),
        ("ATT", [(0, 0), (30, 10)], 10),
        # A degree of the equator has 111.3 km. These are a degree and a half apart.
        ("GEO", [(0, -0.45), (0, 0.45)], 167),
    ],
)
def test_each_kind_of_distance(load, kind, points, distance):
    assert load(tour(kind, *points)).solve().objective == 2 * distance


@pytest.mark.parametrize("half", ["UPPER", "LOWER", "UPPER_DIAG", "LOWER_DIAG"])
@pytest.mark.parametrize("by", ["ROW", "COL"])
def test_each_layout_of_a_matrix(load, half, by):
    far = np.add.outer(2 ** np.arange(4), 2 ** np.arange(4)) * (1 - np.eye(4, dtype=int))
    cells = [(a, b) if by == "ROW" else (b, a) for a, b in np.ndindex(4, 4)]
    cells = [
        (i, j) for i, j in cells if ((i < j) == ("UPPER" in half) if i != j else "DIAG" in half)
    ]
    weights = "".join(str(far[cell]) + " \n"[at % 4 == 0] for at, cell in enumerate(cells))
    text = f"DIMENSION: 4\nEDGE_WEIGHT_FORMAT: {half}_{by}\nEDGE_WEIGHT_SECTION\n{weights}\nEOF"
    assert load(text)._distances.tolist() == far.tolist()


def test_an_asymmetric_tour_with_decimals_is_saved_and_drawn(load, tmp_path):
    problem = load(
        "TYPE: ATSP\nDIMENSION: 3\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: FULL_MATRIX\n"
        "EDGE_WEIGHT_SECTION\n9999 7 1.25 1\n9999 7 7\n1 9999\nEOF\n"
    )
    result = problem.solve()
    assert (result.status, result.objective) == ("optimal", Decimal("3.25"))
    assert problem.picture(result) == "Tour of length 3.25\n  1 > 3 > 2 > 1"
    problem.save(result, path := tmp_path / "best.tour")
    assert path.read_text().endswith("TOUR_SECTION\n1\n3\n2\n-1\nEOF\n")
    problem.plot(result, path := tmp_path / "map.svg")
    assert "1 route of length 3.25" in path.read_text()


def test_a_saved_solution_costs_what_it_says(tmp_path):
    problem = read(BAKERY)
    result = problem.solve()
    problem.save(result, path := tmp_path / "best.sol")
    *lines, cost = path.read_text().splitlines()
    routes = [list(map(int, line.partition(":")[2].split())) for line in lines]
    rows = [
        list(map(int, line.split()[1:]))
        for line in BAKERY.read_text().splitlines()[7:34]
        if line[0].isdigit()
    ]
    points, demands = rows[:13], rows[13:]
    legs = [leg for route in routes for leg in itertools.pairwise([0, *route, 0])]
    assert sorted(itertools.chain(*routes)) == list(range(1, 13))
    assert all(sum(demands[stop][0] for stop in route) <= 20 for route in routes)
    assert sum(round(math.dist(points[a], points[b])) for a, b in legs) == result.objective
    assert (result.status, cost) == ("optimal", f"Cost {result.objective}")


def test_rows_go_by_their_numbers_and_keywords_by_any_case(load):
    lines = BAKERY.read_text().splitlines()
    lines[7:20], lines[21:34] = lines[7:20][::-1], lines[27:34] + lines[21:27]
    text = "\r\n".join(lines).lower().replace(" : ", ":\t")
    assert load(text).solve().objective == read(BAKERY).solve().objective


@pytest.mark.parametrize(
    ("rounding", "total"), [(None, "19.3"), ("whole", "18"), ("thousandths", "19.447")]
)
def test_solomons_distances_are_cut_to_tenths_unless_told_otherwise(load, rounding, total):
    problem = load(SOLOMON, **({"rounding": rounding} if rounding else {}))
    result = problem.solve()
    assert (result.status, result.objective) == ("optimal", Decimal(total))
    assert "0 > 2 > 3 > 0" in problem.picture(result)


HEAD = (
    tour("EUC_2D", (0, 0), (10, 0), (20, 0), (0, 30)).replace("TSP", "CVRP").removesuffix("EOF\n")
)
DEMANDS = "DEMAND_SECTION\n1 0\n2 1\n3 1\n4 2\n"


@pytest.mark.parametrize(
    ("more", "best"),
    [
        ("CAPACITY: 9\n", 86),
        ("CAPACITY: 2\n", 100),
        ("CAPACITY: 2\nVEHICLES: 1\n", None),
        ("CAPACITY_SECTION\n1 1\n2 3\n", 106),
        ("CAPACITY: 9\nDISTANCE: 88\n", 86),
        ("CAPACITY: 9\nDISTANCE: 88\nSERVICE_TIME: 1\n", 100),
        ("CAPACITY: 9\nPRIZE_SECTION\n1 0\n2 0\n3 99\n4 5\n", 45),
        ("CAPACITY: 9\nTIME_WINDOW_SECTION\n1 0 200\n2 0 10\n3 0 99\n4 0 30\n", 100),
    ],
)
def test_the_rules_of_a_fleet(load, more, best):
    assert load(HEAD + DEMANDS + more).solve().objective == best


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("CVRP", "SOP", "line 3: the TYPE 'SOP' is not supported"),
        ("EUC_2D", "XRAY1", "line 5: the EDGE_WEIGHT_TYPE 'XRAY1' is not supported"),
        ("EOF", "FIXED_EDGES_SECTION\n1 2\n-1", "FIXED_EDGES_SECTION is not supported"),
        ("CAPACITY : 20", "VEHICLES_MAX_DURATION : 9", "VEHICLES_MAX_DURATION is not supported"),
        ("CAPACITY : 20\n", "", "go together"),
        ("CAPACITY : 20", "CAPACITY : 20\nCAPACITY : 30", "line 7: CAPACITY is given twice"),
        ("1\n-1", "1\n2\n-1", "several depots are not supported"),
        ("1\n-1", "2\n-1", "the depot, place 1, has the demand 5"),
        ("DIMENSION : 13", "DIMENSION : 14", "NODE_COORD_SECTION must have 14 rows, not 13"),
        ("DIMENSION : 13", "DIMENSION : 99999", "line 4: DIMENSION must be from 1 to 5,000"),
        ("3 25 92", "2 25 92", "line 10: .* each once, but this is 2"),
        ("3 25 92", "3 25,5 92", "line 10: .* not '25,5'"),
        ("3 25 92", "3 25", "line 10: this row must have 3 numbers"),
        ("3 7\n", "3 7.5\n", "whole numbers"),
        ("CVRP", "VRPTW", "needs a TIME_WINDOW_SECTION"),
        ("EOF", "EOF\nNAME : another", "more after EOF"),
    ],
)
def test_what_is_wrong_or_unsupported_is_named(load, old, new, message):
    with pytest.raises(FormatError, match=message):
        load(BAKERY.read_text().replace(old, new))
