"""What each constraint command takes. The work is imported only when one runs."""

from typing import Annotated

from typer import Argument, Option, Typer

from prunus.cli.errors import BadInput
from prunus.cli.options import Json, Seconds, Settings, Threads
from prunus.cli.output import running

commands = Typer(no_args_is_help=True, help="Solve, count and explain constraint problems.")

ProblemName = Annotated[
    str,
    Argument(
        metavar="PROBLEM",
        help="file.py[:name], queens, australia, sudoku, the 81 cells of a sudoku, "
        'or a cryptarithm such as "SEND+MORE=MONEY".',
    ),
]


@commands.command()
def solve(
    problem: ProblemName,
    settings: Settings = None,
    seconds: Seconds = None,
    threads: Threads = 1,
    seed: Annotated[int | None, Option(metavar="N", help="Seed the search's choices.")] = None,
    method: Annotated[
        str,
        Option(
            metavar="NAME", help="auto, backtracking, min-conflicts, hill-climbing or annealing."
        ),
    ] = "auto",
    every: Annotated[
        bool, Option("--all", help="Print every solution as it is found, whatever its objective.")
    ] = False,
    limit: Annotated[
        int | None, Option(metavar="N", min=1, help="As --all, but stop after this many.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Find a solution, or the best one."""
    with running(as_json) as output:
        from prunus.cli.csp import answers
        from prunus.cli.csp.loading import load

        if not every and limit is None:
            answers.solve(load(problem, settings), output, seconds, threads, seed, method)
        elif method == "auto":
            answers.stream(load(problem, settings), output, seconds, limit)
        else:
            raise BadInput("--all and --limit have a search of their own: leave out --method")


@commands.command()
def count(
    problem: ProblemName, settings: Settings = None, seconds: Seconds = None, as_json: Json = False
) -> None:
    """Count the solutions."""
    with running(as_json) as output:
        from prunus.cli.csp import answers
        from prunus.cli.csp.loading import load

        answers.count(load(problem, settings), output, seconds)


@commands.command()
def explain(
    problem: ProblemName, settings: Settings = None, seconds: Seconds = None, as_json: Json = False
) -> None:
    """Name the few constraints that make a problem impossible."""
    with running(as_json) as output:
        from prunus.cli.csp import answers
        from prunus.cli.csp.loading import load

        answers.explain(load(problem, settings), output, seconds)


@commands.command()
def graph(
    problem: ProblemName,
    settings: Settings = None,
    dot: Annotated[bool, Option("--dot", help="Print the graph for Graphviz.")] = False,
    as_json: Json = False,
) -> None:
    """Show which variables the constraints tie together."""
    # What a model's file prints would spoil DOT as it would JSON.
    with running(as_json, reserved=dot) as output:
        from prunus.cli.csp import answers
        from prunus.cli.csp.loading import load

        if dot and as_json:
            raise BadInput("give --dot or --json, not both")
        answers.graph(load(problem, settings), output, dot)
