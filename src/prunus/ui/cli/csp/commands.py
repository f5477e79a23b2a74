"""What each constraint command takes. The work is imported only when one runs."""

import shlex
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, Typer

from prunus.ui.cli.console import Output, running
from prunus.ui.cli.drawings import Dot, Drawing, PictureFile, StepNumber, Svg, index_of
from prunus.ui.cli.options import Cluster, Json, Seconds, Settings, Threads
from prunus.ui.cli.overwriting import guarding
from prunus.ui.errors import BadInput

if TYPE_CHECKING:
    from prunus.ui.problems import Loaded

commands = Typer(no_args_is_help=True, help="Solve, count and explain constraint problems.")

ProblemName = Annotated[
    str,
    Argument(
        metavar="PROBLEM",
        help="A problem's file, file.py[:name], queens, australia, sudoku, the cells of a sudoku, "
        'or a cryptarithm such as "SEND+MORE=MONEY".',
    ),
]
Format = Annotated[
    str | None,
    Option(
        metavar="F",
        help="xcsp3, flatzinc, dimacs, jobshop, fjsp, psplib, vrplib, vlsi, sudoku, t1, timetable "
        "or shifts. It is otherwise told from the file's content.",
    ),
]


@commands.command()
def solve(
    problem: ProblemName,
    format: Format = None,
    settings: Settings = None,
    seconds: Seconds = None,
    threads: Threads = 1,
    cluster: Cluster = None,
    seed: Annotated[int | None, Option(metavar="N", help="Seed the search's choices.")] = None,
    method: Annotated[
        str,
        Option(
            metavar="NAME",
            help="auto, branching, backtracking, min-conflicts, hill-climbing or annealing.",
        ),
    ] = "auto",
    gap: Annotated[
        float | None,
        Option(metavar="G", help="Stop within this fraction of the bound: 0.01 is 1%."),
    ] = None,
    every: Annotated[
        bool, Option("--all", help="Print every solution as it is found, whatever its objective.")
    ] = False,
    limit: Annotated[
        int | None, Option(metavar="N", min=1, help="As --all, but stop after this many.")
    ] = None,
    path: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Write the solution here.")
    ] = None,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the solution, as .png, .svg or .pdf.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Find a solution, or the best one."""
    with running(as_json) as output, guarding(path, plot, inputs=settings or ()):
        from prunus.cluster import connect
        from prunus.csp.problems import Sudoku
        from prunus.ui.cli.csp import answers, sudokus
        from prunus.ui.cli.csp.answers import OutputFiles
        from prunus.ui.problems import load

        listing = every or limit is not None
        if listing and method != "auto":
            raise BadInput("--all and --limit have a search of their own: leave out --method")
        if listing and gap is not None:
            raise BadInput("--all and --limit ignore the objective: leave out --gap")
        if listing and cluster is not None:
            raise BadInput("--all and --limit run on this machine: leave out --cluster")
        if listing and plot is not None:
            raise BadInput("--plot is for one solution: leave out --all and --limit")
        if limit is not None and path is not None:
            raise BadInput("--output is for one solution, or for --all: leave out --limit")
        try:
            problems = load(problem, settings, format)
        except ValueError as error:
            if not as_json and (verdict := getattr(error, "verdict", None)):
                output.answer({}, verdict)
            raise
        if listing:
            _list(problems, output, seconds, limit, path)
            return
        first, files = next(problems), OutputFiles(path, plot)
        files.require_possible(first.model)
        options = {"seconds": seconds, "threads": threads, "seed": seed, "method": method}
        with connect(cluster) as executor:
            options |= _sharing(executor) | ({} if gap is None else {"gap": gap})
            if isinstance(first.model, Sudoku):
                sudokus.solve(chain([first], problems), output, files, options)
            else:
                answers.solve(first, output, files, options)


def _sharing(executor: object, threads: int = 1) -> dict[str, Any]:
    """Only what was asked for, since a user's subclass of `Model` may not take the rest."""
    options = {} if executor is None else {"executor": executor}
    return options if threads == 1 else {**options, "threads": threads}


def _list(
    problems: "Iterator[Loaded]",
    output: Output,
    seconds: float | None,
    limit: int | None,
    path: Path | None,
) -> None:
    from prunus.ui.cli.csp import answers

    if path is not None:
        answers.save_all(_only(problems), output, seconds, path)
        return
    answers.each(problems, lambda each: answers.stream(each, output, seconds, limit))


def _only(problems: "Iterator[Loaded]") -> "Loaded":
    first = next(problems)
    if next(problems, None) is not None:
        raise BadInput(f"{first.name} holds several problems, and this is for one")
    return first


@commands.command()
def count(
    problem: ProblemName,
    format: Format = None,
    settings: Settings = None,
    seconds: Seconds = None,
    threads: Threads = 1,
    cluster: Cluster = None,
    path: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Write them all here.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Count the solutions."""
    with running(as_json) as output, guarding(path, inputs=settings or ()):
        from prunus.cluster import connect
        from prunus.ui.cli.csp import answers
        from prunus.ui.problems import load

        if path is not None and (threads != 1 or cluster is not None):
            raise BadInput("--output lists on one thread: leave out --threads and --cluster")
        problems = load(problem, settings, format)
        if path is not None:
            answers.save_all(_only(problems), output, seconds, path)
            return
        with connect(cluster) as executor:
            options = {"seconds": seconds, **_sharing(executor, threads)}
            answers.each(problems, lambda each: answers.count(each, output, options))


@commands.command()
def explain(
    problem: ProblemName,
    format: Format = None,
    settings: Settings = None,
    seconds: Seconds = None,
    as_json: Json = False,
) -> None:
    """Name the few constraints that make a problem impossible."""
    with running(as_json) as output:
        from prunus.ui.cli.csp import answers
        from prunus.ui.problems import load

        problems = load(problem, settings, format)
        answers.each(problems, lambda each: answers.explain(each, output, seconds))


@commands.command()
def graph(
    problem: ProblemName,
    format: Format = None,
    settings: Settings = None,
    algorithm: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="Draw a run of ac3, backtracking, min-conflicts, hill-climbing or annealing.",
        ),
    ] = None,
    step: StepNumber = None,
    svg: Svg = False,
    dot: Dot = False,
    path: PictureFile = None,
    as_json: Json = False,
) -> None:
    """Show which variables the constraints tie together."""
    drawing = Drawing(svg, dot, path)
    with (
        running(as_json, reserved=drawing.takes_output) as output,
        guarding(path, inputs=settings or ()),
    ):
        from prunus.csp.textbook import trace
        from prunus.ui.cli.csp import answers
        from prunus.ui.problems import load

        kind = drawing.kind(as_json)
        if (algorithm, step) != (None, None) and (algorithm is None or kind != "svg"):
            raise BadInput("to draw a step, give --algorithm, and --svg or --output FILE.svg")
        loaded = _only(load(problem, settings, format))
        if algorithm is not None:
            found = trace(loaded.model, algorithm)
            drawing.deliver(found.to_svg(index_of(step, len(found.steps))), output)
        elif kind is not None:
            drawn = loaded.model.graph()
            drawing.deliver(drawn.to_svg() if kind == "svg" else drawn.to_dot(), output)
        if as_json or kind is None:
            answers.graph(loaded, output)


@commands.command()
def template(
    kind: Annotated[str, Argument(metavar="KIND", help="What to plan: roster.")],
    path: Annotated[
        Path,
        Option("--output", "-o", metavar="FILE", help="The workbook to write, which must be new."),
    ] = Path("ward.xlsx"),
    start: Annotated[
        str | None, Option(metavar="DATE", help="The first day. It is otherwise next Monday.")
    ] = None,
    weeks: Annotated[int, Option(metavar="N", help="How many weeks to plan.")] = 4,
    as_json: Json = False,
) -> None:
    """Write a workbook to start from."""
    with running(as_json) as output, guarding(path):
        from prunus.csp.formats.timetable.template import write_roster

        if kind.lower() not in ("roster", "rota"):
            raise BadInput(f'there is no template "{kind}"; there is roster')
        write_roster(path, start, weeks)
        output.answer(
            {"file": str(path)},
            f'Wrote {path}. Its tab "Read me" says how to fit it to your ward. For a roster, run:\n'
            f"  prunus csp solve {shlex.quote(str(path))} --output roster.xlsx",
        )
