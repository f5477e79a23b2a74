"""`python -m fuzzing SECONDS [TARGET ...]`: models, or a parser under atheris, for so long each."""

import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path


def models(seconds):
    from fuzzing.models import compare

    first, end, tally = random.randrange(10**9), time.monotonic() + seconds, Counter()
    while time.monotonic() < end:
        try:
            tally[compare(seed := first + tally.total())] += 1
        except Exception as error:
            error.add_note(f"seed {seed}")
            raise
    print(f"models: {dict(tally)}")


def parser(name, seconds):
    import atheris

    with atheris.instrument_imports(include=["prunus"]):
        import prunus.csp.formats.flatzinc
        import prunus.csp.formats.t1
        import prunus.csp.formats.xcsp3  # noqa: F401
        from fuzzing import parsers

    def mutate(data, most, seed):
        dice = random.Random(seed)
        return parsers.mutated(name, dice, data)[:most] if seed % 2 else atheris.Mutate(data, most)

    corpus = Path(tempfile.mkdtemp(prefix=f"prunus-{name}-"))
    for number, sample in enumerate(parsers.TARGETS[name][1]):
        (corpus / str(number)).write_bytes(sample)
    flags = [f"-max_total_time={seconds}", "-timeout=30", "-rss_limit_mb=4096", "-verbosity=0"]
    flags += ["-print_final_stats=1", f"-artifact_prefix={corpus}-"]
    scratch = corpus.with_suffix(".input")
    atheris.Setup(
        [name, str(corpus), *flags],
        lambda data: parsers.is_accepted(name, data, scratch),
        custom_mutator=mutate,
    )
    atheris.Fuzz()


if __name__ == "__main__":
    seconds, *names = sys.argv[1:]
    if names == ["models"]:
        models(int(seconds))
    elif len(names) == 1:
        parser(names[0], int(seconds))
    else:
        from fuzzing.parsers import TARGETS

        command = [sys.executable, "-m", "fuzzing", seconds]
        failed = [
            name for name in names or ["models", *TARGETS] if subprocess.call([*command, name])
        ]
        sys.exit(f"failed: {' '.join(failed)}" if failed else 0)
