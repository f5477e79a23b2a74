"""What each game command takes. The work is imported only when one runs."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from prunus.ui.cli.console import running
from prunus.ui.cli.drawings import Dot, Drawing, PictureFile, StepNumber, Svg, index_of
from prunus.ui.cli.options import (
    AlgorithmName,
    Cluster,
    Depth,
    GameName,
    Json,
    Memory,
    Nodes,
    Paranoid,
    Position,
    Positions,
    Seconds,
    Seed,
    Settings,
    Threads,
    WeightsName,
)
from prunus.ui.cli.overwriting import guarding
from prunus.ui.errors import BadInput

_USUAL_DEPTH = 2
_PLAYERS = "search[:depth=4,...], random, uci:COMMAND[,OPTION=VALUE,...] or gtp:COMMAND."

commands = Typer(no_args_is_help=True, help="Play, search, learn and check games.")


@commands.command()
def play(
    game: GameName,
    sides: Annotated[
        str | None,
        Option(
            "--as",
            metavar="WHO",
            help="Whom you play: first, second, both, none, or players' numbers such as 0,2. "
            "The default is the player to move.",
        ),
    ] = None,
    settings: Settings = None,
    position: Position = None,
    seconds: Seconds = None,
    depth: Depth = None,
    nodes: Nodes = None,
    threads: Threads = 1,
    memory: Memory = 256,
    seed: Annotated[
        int | None, Option(metavar="N", help="Seed chance and the choice among equal moves.")
    ] = None,
    paranoid: Paranoid = False,
    weights: WeightsName = None,
    algorithm: AlgorithmName = None,
) -> None:
    """Play in the terminal, with hints and undo."""
    with running():
        from prunus.ui.cli.game.engine import Engine
        from prunus.ui.cli.game.play import Table
        from prunus.ui.cli.game.positions import Starts

        starts = Starts(game, settings, position)
        chosen = starts.weights(weights)
        engine = Engine(
            seconds, depth, nodes, threads, memory, seed, paranoid, 1, chosen, algorithm
        )
        Table(starts.only(), engine, sides, seed).play()


@commands.command()
def analyze(
    game: GameName,
    settings: Settings = None,
    position: Position = None,
    positions: Positions = None,
    seconds: Seconds = None,
    depth: Depth = None,
    nodes: Nodes = None,
    threads: Threads = 1,
    memory: Memory = 256,
    lines: Annotated[int, Option(metavar="N", help="Show this many best moves.")] = 1,
    seed: Seed = None,
    weights: WeightsName = None,
    algorithm: AlgorithmName = None,
    paranoid: Paranoid = False,
    as_json: Json = False,
) -> None:
    """Find the best move, or the mistakes in a recorded game."""
    with running(as_json) as output:
        from prunus.ui.cli.game import analysis
        from prunus.ui.cli.game.engine import Engine
        from prunus.ui.cli.game.positions import Starts

        starts = Starts(game, settings, position, positions)
        chosen = starts.weights(weights)
        engine = Engine(
            seconds, depth, nodes, threads, memory, seed, paranoid, lines, chosen, algorithm
        )
        analysis.analyze(starts, output, engine)


@commands.command()
def solve(
    game: GameName,
    settings: Settings = None,
    position: Position = None,
    positions: Positions = None,
    seconds: Seconds = None,
    nodes: Nodes = None,
    threads: Threads = 1,
    memory: Memory = 256,
    paranoid: Paranoid = False,
    strategy: Annotated[
        Path | None, Option(metavar="FILE", help="Also save the whole strategy.")
    ] = None,
    exploitability: Annotated[
        float | None,
        Option(metavar="X", help="With hidden information, stop this near to perfect (0.001)."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Find the exact value, and a move that attains it."""
    with running(as_json) as output, guarding(strategy, inputs=[positions, *(settings or ())]):
        from prunus.ui.cli.game import solving
        from prunus.ui.cli.game.engine import Engine
        from prunus.ui.cli.game.positions import Starts

        starts = Starts(game, settings, position, positions)
        engine = Engine(seconds, None, nodes, threads, memory, None, paranoid)
        solving.solve(starts, output, engine, strategy, exploitability)


@commands.command()
def perft(
    game: GameName,
    depth: Annotated[int, Option(metavar="N", help="The length of the sequences.")],
    settings: Settings = None,
    position: Position = None,
    positions: Positions = None,
    as_json: Json = False,
) -> None:
    """Count the move sequences of a given length."""
    with running(as_json) as output:
        from prunus.ui.cli.game import analysis
        from prunus.ui.cli.game.positions import Starts

        analysis.count(Starts(game, settings, position, positions), output, depth)


@commands.command()
def check(
    game: GameName,
    settings: Settings = None,
    position: Position = None,
    positions: Positions = None,
    games: Annotated[int, Option(metavar="N", help="How many random games to play.")] = 100,
    seconds: Annotated[float, Option(metavar="S", help="Stop playing after this long.")] = 10,
    seed: Annotated[int, Option(metavar="N", help="Seed the random games.")] = 0,
    strategy: Annotated[
        Path | None, Option(metavar="FILE", help="Verify this saved strategy instead.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Look for mistakes in the rules, and say if they compile."""
    with running(as_json) as output:
        from prunus.ui.cli.game import analysis, solving
        from prunus.ui.cli.game.positions import Starts

        starts = Starts(game, settings, position, positions, warns=strategy is not None)
        if strategy is None:
            analysis.check_rules(starts, output, games, seconds, seed)
        else:
            solving.verify(starts, output, strategy)


@commands.command()
def tree(
    game: Annotated[
        str,
        Argument(metavar="GAME", help='A game, or a tree such as "[[3,12,8],[2,4,6],[14,5,2]]".'),
    ],
    settings: Settings = None,
    position: Position = None,
    depth: Annotated[
        int | None, Option(metavar="N", help="Plies; by default 2 of a game, and all of a tree.")
    ] = None,
    algorithm: Annotated[
        str | None,
        Option(metavar="NAME", help="minimax, alpha-beta, expectiminimax or maxn, if it fits."),
    ] = None,
    order: Annotated[
        str, Option(metavar="NAME", help="Of the moves: given, reversed, priority, best or worst.")
    ] = "given",
    quiescence: Annotated[
        bool, Option("--quiescence", help="Follow noisy moves beyond the depth.")
    ] = False,
    weights: WeightsName = None,
    seconds: Annotated[float, Option(metavar="S", help="Give up after this long.")] = 10,
    step: StepNumber = None,
    svg: Svg = False,
    dot: Dot = False,
    path: PictureFile = None,
    as_json: Json = False,
) -> None:
    """Tell a textbook search step by step, or draw its tree."""
    drawing = Drawing(svg, dot, path)
    with (
        running(as_json, reserved=drawing.takes_output) as output,
        guarding(path, inputs=settings or ()),
    ):
        from prunus.games.core import wording
        from prunus.games.textbook import trace
        from prunus.games.textbook.tree import is_tree, read_tree
        from prunus.ui.cli.game.positions import Starts

        kind, chosen = drawing.kind(as_json), None
        if not is_tree(game):
            starts = Starts(game, settings, position)
            root, chosen = starts.only(), starts.weights(weights)
            depth = _USUAL_DEPTH if depth is None else depth
        elif settings or position or weights:
            raise BadInput("--set, --position and --weights are for a game, and not for a tree")
        else:
            root = read_tree(game)
        found = trace(
            root, algorithm, depth=depth, order=order, quiescence=quiescence, weights=chosen,
            seconds=seconds,
        )  # fmt: skip
        index, told = index_of(step, len(found.steps)), found.steps[:step]
        if kind is not None:
            drawing.deliver((found.to_svg if kind == "svg" else found.to_dot)(index), output)
        if as_json or kind is None:
            fields = wording.fields(root, found.result)
            lines = [f"{n:>4}  {'  ' * len(each.path)}{each}" for n, each in enumerate(told, 1)]
            output.answer(
                {"position": position or "", **fields, "steps": list(map(str, told))},
                "\n".join([*lines, "", wording.in_one_line(root, found.result)]),
            )


@commands.command()
def match(
    game: GameName,
    first: Annotated[str, Argument(metavar="PLAYER", help=_PLAYERS)],
    second: Annotated[str, Argument(metavar="PLAYER", help="Its opponent.")],
    games: Annotated[int, Option(metavar="N", help="How many games, two to an opening.")] = 100,
    settings: Settings = None,
    position: Position = None,
    seconds: Seconds = None,
    depth: Depth = None,
    nodes: Nodes = None,
    clock: Annotated[
        str | None, Option(metavar="S+S", help="Time for a game and for each move, as in 5+0.05.")
    ] = None,
    openings: Annotated[
        Path | None, Option(metavar="FILE", help="Start from these games or positions.")
    ] = None,
    shuffle: Annotated[
        bool, Option("--shuffle", help="Take the file's openings in random order.")
    ] = False,
    opening_plies: Annotated[
        int, Option(metavar="N", help="Without a file, open with this many random plies.")
    ] = 4,
    max_plies: Annotated[int, Option(metavar="N", help="Call a longer game a draw.")] = 1000,
    seed: Annotated[int, Option(metavar="N", help="Seed the openings, dice and players.")] = 0,
    sprt: Annotated[
        str | None,
        Option(metavar="ELO,ELO", help="Stop once the games tell these two differences apart."),
    ] = None,
    concurrency: Annotated[
        int | None, Option(metavar="N", help="Games at a time. The default fills the cores.")
    ] = None,
    cluster: Cluster = None,
    journal: Annotated[
        Path | None, Option(metavar="FILE", help="Save each game here, and resume from here.")
    ] = None,
    export: Annotated[
        Path | None, Option(metavar="FILE", help="Also write the games as .pgn or .pdn.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Measure one player against another."""
    inputs = [openings, first, second, *(settings or ())]
    with running(as_json) as output, guarding(export, resumed=journal, inputs=inputs):
        from prunus.cluster import connect
        from prunus.games.match import play_match
        from prunus.ui.cli.game import standings
        from prunus.ui.cli.game.positions import Starts

        start = Starts(game, settings, position).only()
        hypotheses = standings.read_sprt(sprt)
        with connect(cluster) as executor, standings.watching(games) as progress:
            standing = play_match(
                start,
                first,
                second,
                games=games,
                seconds=seconds,
                depth=depth,
                nodes=nodes,
                clock=clock,
                openings=openings,
                shuffle=shuffle,
                opening_plies=opening_plies,
                max_plies=max_plies,
                seed=seed,
                sprt=hypotheses,
                concurrency=concurrency,
                journal=journal,
                export=export,
                progress=progress,
                executor=executor,
            )
        standings.answer(output, standing, hypotheses)


@commands.command()
def learn(
    game: GameName,
    settings: Settings = None,
    position: Position = None,
    seconds: Annotated[
        float | None, Option(metavar="S", help="Learn for this long. The default is 60.")
    ] = None,
    games: Annotated[
        int | None, Option(metavar="N", help="Learn from this many games, which a seed repeats.")
    ] = None,
    path: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help="The default is the game's name + .weights."),
    ] = None,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the progress, as .png, .svg or .pdf.")
    ] = None,
    weights: WeightsName = None,
    hidden: Annotated[
        int | None,
        Option(metavar="N", help="Hidden units: 0 for linear weights, or a multiple of 64."),
    ] = None,
    method: Annotated[
        str, Option(metavar="NAME", help="td, or fit to go by the games' results alone.")
    ] = "td",
    records: Annotated[
        Path | None, Option(metavar="FILE", help="Fit to these games, and play none.")
    ] = None,
    depth: Annotated[int | None, Option(metavar="N", help="Search each move this deep.")] = None,
    rate: Annotated[float, Option(metavar="X", help="Times the usual size of a step.")] = 1.0,
    seed: Annotated[int, Option(metavar="N", help="Seed the games and the network.")] = 0,
    threads: Annotated[
        int | None, Option(metavar="N", help="Threads to play on. The default fills the cores.")
    ] = None,
    cluster: Cluster = None,
    as_json: Json = False,
) -> None:
    """Learn a value and a move order by self-play. After a stop, the same command goes on."""
    with running(as_json) as output:
        from prunus.cluster import connect
        from prunus.ui.cli.game import learning
        from prunus.ui.cli.game.positions import Starts

        target = learning.Target.named(path, game, settings or [])
        checkpoint = None if records else target.checkpoint
        inputs = [records, Path(weights) if weights else None, *(settings or ())]
        with (
            guarding(target.path, plot, resumed=checkpoint, inputs=inputs),
            connect(cluster) as executor,
        ):
            starts = Starts(game, settings, position)
            start = starts.only()
            learning.learn(
                output,
                start if position else starts.new,
                target,
                plot,
                checkpoint,
                seconds=seconds,
                games=games,
                seed=seed,
                weights=starts.weights(weights),
                hidden=hidden,
                method=method,
                depth=depth,
                rate=rate,
                records=records,
                threads=threads,
                executor=executor,
            )
