"""The command itself. The work is imported only when it runs."""

import os
import sys

from prunus.cli.output import running


def uci() -> None:
    """Be a chess engine that speaks UCI on standard input and output."""
    with running(reserved=True) as output:
        from prunus.cli.uci.lines import Voice, read_lines
        from prunus.cli.uci.reception import serve

        if not serve(read_lines(sys.stdin.buffer), Voice(output.stream)):
            # Python cannot shut down safely around a thread that is inside the compiler.
            os._exit(0)
