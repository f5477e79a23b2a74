"""Bridge: CPU seconds for the double-dummy values of 30 contracts, each from an empty table."""

import sys
from functools import partial
from itertools import islice

from endplay.dds import analyse_start
from endplay.types import Deal, Denom, Player

from benchmarks.common import data, show, timed
from prunus.games import solve
from prunus.games.records import read_records
from prunus.games.rules.bridge import DoubleDummy

CONTRACTS, TARGET = 30, 30


def peer_deal(record):
    deal = Deal(" ".join(record.text.split()[:4]))
    deal.trump, deal.first = Denom(record.start.strain), Player(record.start.declarer).lho
    return deal


def run():
    path = data("games", "bridge", "list300.txt")
    records = list(islice(read_records(path, DoubleDummy), CONTRACTS))
    for record in records:
        solve(record.start, nodes=1000)  # Compile.
    analyse_start(peer_deal(records[-1]))
    ours, theirs, nodes = [], [], 0
    for record in records:
        result, seconds = timed(partial(solve, record.start))
        value, peer_seconds = timed(partial(analyse_start, peer_deal(record)))
        if not (
            result.proven and result.compiled and result.value == value == record.expected.value
        ):
            sys.exit(f"{record.text}: {result}, DDS gives {value}, and {record.expected} is listed")
        ours.append(seconds)
        theirs.append(peer_seconds)
        nodes += result.nodes
    show("DDS", f"{sum(theirs):6.2f} s, slowest {max(theirs):.2f} s")
    show("Prunus", f"{sum(ours):6.2f} s, slowest {max(ours):.2f} s, {nodes:,} nodes")
    ratio = sum(ours) / sum(theirs)
    show("ratio, with no wrong value", f"{ratio:6.1f}", ratio <= TARGET)
