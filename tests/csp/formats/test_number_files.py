"""Job shops, projects, plates, graphs and sudokus, from files as people save them."""

import bz2
import csv
import gzip
import lzma
import re
from pathlib import Path

import pytest

from prunus.csp.formats import FormatError, read, read_all, source

EXAMPLES = Path(__file__).parents[3] / "examples" / "files"
OPTIMA = {"workshop.txt": 11, "chip.txt": 11, "wheel.col": 4, "project.mm": 7}
FORMATS = dict(zip(OPTIMA, ["jobshop", "vlsi", "dimacs", "psplib"], strict=True))
EASY = "1..4" "..1." ".1.." "4..1"  # fmt: skip
GRID = ".792....5.6.4.........8...79..7...2.7.8...9.4.2...9..65...9.........7.1.1....287."


def cells(text, separator):
    return re.sub(r"(?m)(?<=\d) +(?=\d)", separator, text) if "PRECEDENCE" not in text else text


FORMS = {
    "plain": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "title": lambda text: f"Übung für März, Nr. 2\n\n{text}".encode("cp1252"),
    "empty rows": lambda text: text.replace("\n", "\n\n;;\n").encode(),
    "upper": lambda text: text.upper().encode(),
    "lower": lambda text: text.lower().encode(),
    "semicolons": lambda text: cells(text, ";").encode(),
    "commas": lambda text: cells(text, ", ").encode(),
    "tabs": lambda text: text.replace(" ", "\t").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "bzip2": lambda text: bz2.compress(text.encode()),
    "xz": lambda text: lzma.compress(text.encode()),
    "lzma": lambda text: lzma.compress(text.encode(), lzma.FORMAT_ALONE),
}


@pytest.fixture
def file(tmp_path):
    def write(content):
        path = tmp_path / "problem"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", OPTIMA)
def test_saved_forms(file, name, form):
    result = read(file(FORMS[form]((EXAMPLES / name).read_text()))).solve()
    assert (result.status, result.objective) == ("optimal", OPTIMA[name])


@pytest.mark.parametrize(
    ("text", "optimum"),
    [
        ("p col 3 3\ne 1 2\ne 2 3\ne 1 3", 3),
        ("p edges 3 4\nc late\ne 1 2\ne 2 1\ne 2 3\ne 3 2", 2),
        ("p edge 3 2\ne 1 2\ne 2 1\ne 2 3\ne 3 2", 2),
        ("p edge 2 0", 1),
        ("2 2\n1 3 2 1\n2 2 1 2", 5),
        ("2 2\n0 3\n1 0 0 2 0 1", 6),
        ("Nb of jobs, Nb of Machines, seed\n2 2 99\nTimes\n3 1\n2 2\nMachines\n1 2\n2 1", 5),
        ("4\n1\n4.0 3", 3),
        ("2027-03-04\n4\n1\n4 3", 3),
        (f"commit {'5ea2c227d6' * 4}\n1 1\n0 3", 3),
        ("10 3\n" + "0 10 1 10 2 10\n" * 10, 120),  # Its rows have nine digits, as a sudoku's do.
        ("2,5,,,,,,,,\n" + "0,1,1,1,2,1,3,1,4,1\n" * 2, 6),
        (" ++++\n instance two\n ++++\n 2 2\n 0 1 1 2\n 1 2 0 1\n ++++", 4),
        ("2 2\nTimes:\n3 1\n2 2\nMachines:\n1 2\n2 1", 5),
        ("2 2\n3 1\n2 2\n1 2\n2 1", 5),
        ("2 2 840612802 398197754 5 5\n3 1\n2 2\n\n0 1\n1 0", 5),
        ("2 3 77 88\n30 10 20 \n20 20 40\n1 2 3\n2 1 3\n", 100),
        ("2,2\n1,2\n2,1\n3,1\n2,4", 7),  # The machines come first.
        ("2 2\nTimes # minutes\n3 1\n2 2\n-----\nMachines\n1 2\n2 1", 5),
        ("2 2\n1 0 0 2 0 1\n0 3\n", 6),
        (",2,3\n,0,3,,,2,1\n,1,2,0,1,,\n", 4),
        ("2\t2\n0\t\t3\t1\t2\n1\t12\t0\t\t1", 14),
        ("1 2\n0 1000 1 500.00", 1500),
        ('P values\n"p","edge",2,1\ne 1 2 # the only one', 2),
    ],
)
def test_other_spellings(file, text, optimum):
    assert read(file(text)).solve().objective == optimum


def test_a_loop_is_left_out_with_a_warning(file):
    with pytest.warns(UserWarning, match="line 3: an edge from a vertex to itself"):
        assert read(file("p edge 2 2\ne 1 2\ne 2 2")).solve().objective == 2


PROJECT = (EXAMPLES / "project.mm").read_text()


@pytest.mark.parametrize(
    ("format", "text", "line", "cause"),
    [
        ("jobshop", "2 2\n0 3 1 2\n", 1, "announces 2 jobs, but there are 1"),
        ("jobshop", "1 2\n0 3 1 2\n0 1", 3, "announces 1 jobs"),
        ("jobshop", "1 2\n0 3 1", 2, "cut short"),
        ("jobshop", "1 2\n0 3 2 2", 2, "no machine 2"),
        ("jobshop", "1 2\n0 3,5 1 2,5", 2, "not a whole number"),
        ("jobshop", "1 2\n0 -3 1 2", 2, "'-3' is not a whole"),
        ("jobshop", "1 1\n0 9999999999999", 2, "the limit"),
        ("jobshop", "999999999 2\n0 3", 1, "from 1 to 100,000"),
        ("jobshop", "words", None, "no row of numbers"),
        ("jobshop", "2 4\n1 2 1 3 2 4\n2 1 3 2 1 4 1\n", 2, "a flexible job shop"),
        (None, "2 9\n1 1 2 3\n1 2 1 5 3 4\n", 2, "a flexible job shop"),
        ("jobshop", "2 3 2\n1 1 2 3\n1 2 1 5 3 4\n", 2, "a flexible job shop"),
        ("jobshop", "2 3 1.5\n1 1 2 3\n1 2 1 5 3 4\n", 1, "a flexible job shop"),
        (None, "2 2 7 8 9\nprocessing times :\n3 1\n2 2\n", None, "flow shops and open shops"),
        (None, "2 4\n1 2 3 2\n2 1 4 3\n", 2, "a table of times or a list of items"),
        (None, "3 50\n10 20\n30 25\n7 9\n", 2, "a table of times or a list of items"),
        (None, "1 2\n0 3.000 1 20\n", 2, "'3.000' could be thousands or a fraction"),
        (None, "1 2\n0 3,500 1 20\n", 2, "'3,500' could be thousands or a fraction"),
        (None, "1 2\n0,3,000,1,2,000\n", 2, "'3,000' could be one number or two"),
        (None, "1 2\n0 3\xa0000 1 2\xa0000\n", 2, "could be one number or two"),
        (None, '1,9\n0,"1,5",1,"4,5"\n', 2, "'1,5' is not a whole number"),
        (None, "1;9\n0;1,5;1;4,5\n", 2, "take a smaller unit"),
        (None, "2,3\n1,4,0,2,2,1\n0,,1,2,2,\n", 3, "an empty cell"),
        (None, "2\t3\n1\t4\t0\t2\n\t2\t1\t\n", 3, "an empty cell"),
        (None, "2;3\n0;1;;2;1;\n1;4;0;2;2;1\n", 2, "an empty cell"),
        (None, "2,2\n0,3,#REF!,#REF!\n1,4,0,2\n", 2, "'#REF!' is not a whole"),
        (None, "2 3\n0 3 1 2 2 2\n1 4 0 2", 3, "seems cut short: the last job"),
        (None, "2 3\nTimes\n3,,1\n2,2,2\nMachines\n1,2,\n1,2,3\n", 6, "differ in shape"),
        (None, "2 2\n3 1\n2 2\n1 2\n", 4, "announces 2 jobs, but there are 3"),
        ("vlsi", "2.000\n1\n3 2", 1, "thousands or a fraction"),
        ("vlsi", '8\n1\n"3,5"', 3, "not a whole number"),
        ("dimacs", "p edge 4 4\ne 1 2\ne 2 3", 1, "announces 4 edges, but there are 2"),
        ("dimacs", "p edge 4 1\ne 1 2\ne 2 3", 1, "announces 1 edges, but there are 2"),
        ("dimacs", "p edge 2.000 1\ne 1 2", 1, "thousands or a fraction"),
        ("psplib", PROJECT.rstrip("*\n"), 37, "seems cut short"),
        ("psplib", PROJECT.replace("1   N", "2   N"), 6, "2 nonrenewable resources, but has 1"),
        ("psplib", PROJECT.replace(":  1\n", ":  2\n"), 2, "announces 2 projects"),
        ("psplib", re.sub("1 +4 +0 +5 +1 +5", "1,4,,5,1,5", PROJECT), 11, "a release date"),
        ("sudoku", f"{GRID}\n{'.1' * 8}", 2, "seems cut short"),
        ("sudoku", "1,NaN,,4,,,,,2\n" * 9, 1, "the cell 'NaN' is no digit"),
        (None, "1200,\n2,\n,30\n25,15\n", 3, "width and height (it was taken for a plate;"),
        (None, "1,2\n#N/A,3,1,2\n", 2, "'#N/A' is not a whole"),
        ("sudoku", f"{GRID} {GRID}", 1, "this one has 162"),
        ("sudoku", f"{GRID}\n{GRID.replace('.', 'o')}", 2, "is 'O'"),
        ("sudoku", "0123456789ABCDEF" + "." * 240, 1, "a blank or a digit"),
        ("vlsi", "8\n2\n3 3\n3 0", 4, "a size must be"),
        ("vlsi", "8\n2\n3 3\n3 2 1", 4, "width and height"),
        ("vlsi", "8\n3\n3 3\n3 2", 2, "announces 3 rectangles"),
        ("vlsi", "8\n1\n3 2.5", 3, "not a whole number"),
        ("vlsi", "8", 1, "must follow"),
        ("dimacs", "e 1 2", 1, "must come before"),
        ("dimacs", "p cnf 3 2\n1 2 0", 1, "`p cnf` is not supported"),
        ("dimacs", "p edge 2 1\ne 1 3", 2, "no edge 1 3"),
        ("dimacs", "p edge 2 1\ne 0 1", 2, "no edge 0 1"),
        ("dimacs", "p edge 2 1\ne 1 2 7", 2, "weights"),
        ("dimacs", "p edge 2 1\nn 1 5\ne 1 2", 2, "`n` lines"),
        ("dimacs", "p edge 4 5\ne 1 2\ne 2 3", 1, "announces 5 edges"),
        ("dimacs", "p edge 9999999999 0", 1, "from 1 to 200,000"),
        ("psplib", PROJECT.partition("RESOURCEAVAIL")[0], None, "RESOURCEAVAILABILITIES is miss"),
        ("psplib", PROJECT.replace("1           4", "1           1"), 15, "cycle: 1 before 2"),
        ("psplib", PROJECT.replace("1           4", "1           9"), 16, "successor 9"),
        ("psplib", PROJECT.replace("1           4", "2           4"), 16, "that many jobs"),
        ("psplib", PROJECT.replace("         2     4       2    1\n", ""), 16, "2 modes here"),
        ("psplib", PROJECT.replace("   1        1  ", "   1        0  "), 15, "0 modes here and 1"),
        ("psplib", PROJECT.replace("3       2    0", "x       2    0"), 30, "'x' is not"),
        ("psplib", PROJECT.replace("    4    8", "    4"), 37, "an amount for each"),
        ("psplib", PROJECT.replace("):  6", "):  7"), 3, "announces 7 jobs"),
        ("sudoku", f"{GRID}\n{GRID[1:]}", 2, "this one has 80"),
        ("sudoku", f"{GRID}\n{GRID[1:]}z", 2, "column 9 of the sudoku is 'Z'"),
        ("sudoku", "1..4\n..1.\n.1.\n4..1", 3, "3 cells, not 4"),
        ("sudoku", "1..4\n..1.", 1, "2 rows, not 4"),
        ("sudoku", "1..4\n..1.\nloo.\n4..1", 3, "has 2 rows, and this is not one"),
        (None, GRID[1:], 1, "this one has 80 (it was taken for a sudoku;"),
        (None, "\n".join([GRID[:9]] * 4 + [GRID[:8]] + [GRID[:9]] * 4), 5, "8 cells, not 9"),
        ("sudoku", ",1,2,,,,,,,\n" * 9, 1, "not 10"),
        (None, "c a graph\ne 1 2", 2, "must come before"),
        (None, "p cnf 3 2\n1 2 0", 1, "`p cnf` is not supported"),
        (None, "8\n2\n3 3 1\n2 2", 3, "width and height (it was taken for a plate;"),
        (None, "2 2\nO 3 1 2\n1 2 0 x", 2, "'O' is not a whole"),
        (None, "2 2 9\nTimes\n3 1", 2, "a table of Machines"),
        (None, '{"variables": {}, "solve": {}}', None, "FlatZinc's JSON form"),
        (None, " \n", None, "it is empty"),
        (None, b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1", None, "not a text file"),
        (None, gzip.compress(b"8\n1\n2 2", mtime=0)[:-9], None, "cannot be unpacked"),
    ],
)
def test_mistakes_name_their_line(file, format, text, line, cause):
    with pytest.raises(FormatError, match=re.escape(cause)) as caught:
        list(read_all(file(text), format))
    assert caught.value.line == line
    assert str(caught.value).startswith(caught.value.path)


@pytest.mark.parametrize(
    ("start", "unit", "end", "cause"),
    [
        ("", "solve x\n", "", "could not be told"),
        ("", "var x\n", "", "could not be told"),
        ("times", "\n", "x", "a table of Machines"),
        ("", "1 ", "x\n1 1\n0", "cut short"),
        (PROJECT.replace("jobs (", "(").replace("    4    8", "    4"), "*\n", "", "an amount"),
        ("8\n2\n", "3 3\n", "", "more than 1 MiB"),
    ],
    ids=range(6),
)
def test_long_files_are_scanned_once(file, start, unit, end, cause):
    """A search that starts again at each line would take hours."""
    with pytest.raises(FormatError, match=cause):
        read(file(start + unit * 300_000 + end), "jobshop" if unit == "1 " else None)


@pytest.mark.parametrize(
    ("title", "end"), [("<Ward 7>\n", ""), ("2027\n1,2\n3,4\n", ""), ("", ",,,,,,,,\n" * 12)]
)
def test_a_timetable_is_told_by_its_headings(file, title, end):
    sheet = "Rule,Who,What,Days\ndays,,,Mon to Tue\nshift,,Day\nperson,Ash\n"
    assert read(file(title + sheet + end)).count() == 4


@pytest.mark.parametrize("name", FORMATS)
def test_a_file_cut_anywhere_is_refused(file, name):
    text = (EXAMPLES / name).read_text()
    for end in range(len(text.rstrip("*\n"))):
        with pytest.raises(FormatError):
            read(file(text[:end]), FORMATS[name])


def test_tables_whose_last_machine_lost_a_digit(file):
    route = " ".join(map(str, range(1, 13)))
    with pytest.raises(FormatError, match="seems cut short"):
        read(file(f"2 12\nTimes\n{route}\n{route}\nMachines\n{route}\n{route[:-1]}"))


def test_unpacking_has_a_limit(file, monkeypatch):
    monkeypatch.setattr(source, "MAX_BYTES", 1 << 20)
    with pytest.raises(FormatError, match="unpacks to more than 1 MiB"):
        read(file(gzip.compress(b" " * (1 << 21))))


def rows(separator, blank="."):
    return [separator.join(GRID[at : at + 9]).replace(".", blank) for at in range(0, 81, 9)]


@pytest.mark.parametrize(
    "text",
    [
        GRID,
        f"# hard\n{GRID.replace('.', '0')}  7.3\n",
        f'quizzes,solutions\n"{GRID}",{"1" * 81}',
        "Grid 01\n" + "\n".join(rows("", "0")),
        "\n".join(rows(" ", "_")),
        "\n".join(rows(";", "")),
        "\n".join(rows(",", "0")),
        "\n".join(rows("\t", "")),
        "\n".join(rows(" ", "-")),
        ",,,,,,,,\n" + "\n".join(rows(",", "")) + "\n,,,,,,,,",
        "\n".join(f"{row}," for row in rows(",", "")),
        "\n".join(f";{row}" for row in rows(";", "")),
        re.sub(r"(\d)", r"\1.0", "\n".join(rows(",", ""))),
        "```\n" + "\n".join(f"[{row}]," for row in rows(", ", "0")) + "\n```",
        "\n".join(["\u2500" * 40, *(f"\u2502{row}\u2502" for row in rows(""))]),
        f"solution,puzzle\n{'123456789' * 9},{GRID}",
        f"id,puzzle\n1,{GRID}",
        f"Hard one: {GRID.replace('.', '*')}",
        GRID.replace(".", "-"),
        "\n------+------\n".join(f"{row[:3]} | {row[3:6]} | {row[6:]}" for row in rows("")),
    ],
)
def test_sudoku_layouts(file, text):
    puzzle = read(file(text))
    solved = puzzle.line(puzzle.solve())
    assert puzzle.is_unique() and re.fullmatch(GRID, solved)


def test_an_empty_row_of_a_sheet_may_be_a_row_of_the_grid(file):
    assert read(file("\n".join([",,,", ",,1,", ",1,,", "4,,,1"]))).count() == 6


def test_empty_rows_around_a_grid_that_has_an_empty_row(file):
    grid = "1,,,4\n,,,\n,1,,\n4,,,1\n"
    assert read(file(f"Easy,,,\n,,,\n{grid},,,\n")).count() == read(file(grid)).count() == 2


def test_a_large_sudoku_in_numbers(file):
    grid = [[(row * 4 + row // 4 + at) % 16 + 1 for at in range(16)] for row in range(16)]
    text = "\n".join(" ".join(map(str, [*row[:-1], 0])) for row in grid)
    assert read(file(text)).solve()["grid"].tolist() == grid


def test_a_named_sudoku_among_others_is_not_skipped(file):
    assert len(list(read_all(file(f"{GRID}\nHard one: {GRID}\n{GRID}")))) == 3


def test_several_sudokus(file):
    path = file(f"{EASY}\n{'.' * 16}\n11{'.' * 14}\n")
    assert [puzzle.count() for puzzle in read_all(path, "sudoku")] == [2, 288, 0]
    with pytest.raises(FormatError, match="several problems"):
        read(path, "sudoku")


def test_settings(file):
    assert read(EXAMPLES / "wheel.col", colours=3).solve().status == "unsatisfiable"
    assert read(file("1 1\n0 3"), horizon=5).count() == 3
    assert read(file("2\n1\n1 1"), height=3).count() == 6
    assert read(EXAMPLES / "project.mm", horizon=6).solve().status == "unsatisfiable"
    assert read(file("2\n1\n3 2"), rotation=True).solve().objective == 3
    assert read(file("2\n1\n3 2")).explain() == ["rectangle 1 (3 by 2) is on the plate"]
    with pytest.raises(ValueError, match="vlsi has no setting 'turn'; it has rotation"):
        read(EXAMPLES / "chip.txt", turn=True)


@pytest.mark.parametrize(
    "name",
    [
        "jobshop/ft06.txt",
        "jobshop/la31.txt",
        "rcpsp/j301_1.sm",
        "rcpsp/j3025_1.sm",
        "vlsi/ins-11.txt",
        "colouring/queen7_7.col",
        "colouring/mug88_1.col",
    ],
)
def test_published_optima(data, name):
    path = data / "csp" / name
    known = csv.reader((path.parent / "expected.tsv").read_text().splitlines(), delimiter="\t")
    result = read(path).solve()
    assert result.status == "optimal"
    assert [path.name, f"optimum={result.objective}"] in [row[:2] for row in known]


FLEXIBLE = "2 3 1.5\n2 2 1 3 2 5 1 3 2\n2 1 1 4 2 2 1 3 6\n"


@pytest.mark.parametrize("form", FORMS)
def test_saved_forms_of_a_flexible_shop(file, form):
    assert read(file(FORMS[form](FLEXIBLE))).solve().objective == 7


@pytest.mark.parametrize(
    ("text", "makespan"),
    [
        (FLEXIBLE.replace(" 1.5", ""), 7),
        (FLEXIBLE.replace("1.5", "1,5"), 7),
        (FLEXIBLE.replace("5 1 3", "5\n1 3"), 7),
        ("2 3 2\n2 2 0 3 1 5 1 2 2\n2 1 0 4 2 1 1 2 6\n", 7),
        ("1 2\n2 2 1 3 1 2 1 2 0\n", 2),
        ("2 9\n1 1 2 3\n1 2 1 5 3 4\n", 4),
    ],
)
def test_layouts_of_a_flexible_shop(file, text, makespan):
    assert read(file(text), "fjsp").solve().objective == makespan


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("3 6\n", "3", "line 3: the job announces 2 steps, but breaks off in step 2"),
        ("3 6", "3 6 1", "line 3: the job goes on after"),
        ("3 6", "4 6", "line 3: there is no machine 4"),
        ("1 3 2\n", "0\n", "line 2: step 2 of the job has no machine"),
        ("2 3 1.5", "3 3 1.5", "announces 3 jobs"),
        ("3 6", "3 6.5", "take a smaller unit"),
    ],
)
def test_mistakes_in_a_flexible_shop(file, old, new, message):
    with pytest.raises(FormatError, match=message):
        read(file(FLEXIBLE.replace(old, new)))


def test_a_flexible_shop_is_shown_and_saved(file, tmp_path):
    shop = read(file("2 2 1.5\n1 2 1 9 2 3\n1 1 1 3\n"))
    result = shop.solve()
    assert shop.picture(result).splitlines()[:2] == ["machine 1  111", "machine 2  000"]
    shop.save(result, tmp_path / "plan.csv")
    assert (tmp_path / "plan.csv").read_text().split()[1:] == ["0,2,0,3", "1,1,0,3"]


def test_published_flexible_shops(data):
    assert [read(path) for path in (data / "csp/practice/fjsp").glob("*.txt")]
    assert read(data / "csp/practice/fjsp/brandimarte-mk02.txt").solve(gap=0.1).objective <= 28


def test_published_sudokus(data):
    folder = data / "csp" / "sudoku"
    solved = [p.line(p.solve()) for p in read_all(folder / "top95.txt") if p.is_unique()]
    assert solved == (folder / "top95.solutions.txt").read_text().split()
