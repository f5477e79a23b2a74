"""`solve` for Mastermind."""

from prunus.cli.game.positions import Start
from prunus.cli.output import Output
from prunus.cli.progress import Progress
from prunus.games import wording
from prunus.games.rules import Mastermind


def show_census(start: Start, game: Mastermind, output: Output, seconds: float | None) -> None:
    with Progress() as progress:

        def show(done: int, codes: int) -> None:
            progress.show(lambda: f"{done:,} of {codes:,} codes")

        census = game.census(seconds=seconds, progress=show)
    move = game.notation(census.move)
    fields = start.fields() | {"move": move, "worst": census.worst, "total": census.total}
    fields |= {"codes": census.codes, "counts": census.counts, "seconds": census.seconds}
    codes, mean = wording.counted(census.codes, "code"), census.total / census.codes
    rows = {
        "move": move,
        "worst": wording.counted(census.worst, "guess", "guesses"),
        "total": f"{census.total:,} for {codes}, {mean:.3f} on average",
        "codes": ", ".join(f"{count:,} in {guesses}" for guesses, count in census.counts.items()),
        "search": f"minimax over the candidates, a guess at a time, {census.seconds:.2f} s",
    }
    line = f"{start.label}: move {move}, worst {census.worst}, total {census.total:,} for {codes}"
    output.answer(fields, line if start.number else "\n".join(wording.labelled(rows)))
