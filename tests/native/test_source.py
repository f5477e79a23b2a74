"""Parsing on several threads."""

import ast
import gc
import time
import warnings
from concurrent.futures import ThreadPoolExecutor

from prunus.native.source import parse_expression, parse_module

LENGTH = 2000
TEXT = f"[{'f(x), ' * LENGTH}]"


def length_at(depth):
    """CPython's fault shows where the stacks of two threads differ in depth."""
    if depth:
        return length_at(depth - 1)
    return len(parse_expression(TEXT).elts) + len(parse_module(TEXT).body[0].value.elts)


def test_a_collection_may_switch_threads_in_the_middle_of_a_parse():
    filters = list(warnings.filters)
    gc.callbacks.append(lambda *_: time.sleep(0.0001))
    try:
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(length_at, range(8))) == [2 * LENGTH] * 8
    finally:
        gc.callbacks.pop()
    assert warnings.filters == filters


def test_no_finaliser_can_hand_another_thread_the_parser_halfway(monkeypatch):
    parse, collecting = ast.parse, []
    monkeypatch.setattr(ast, "parse", lambda text: collecting.append(gc.isenabled()) or parse(text))
    assert len(parse_module("x = 1").body) == 1
    assert collecting == [False] and gc.isenabled()
