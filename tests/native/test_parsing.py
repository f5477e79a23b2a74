"""Parsing beside other threads."""

import ast
import gc

from prunus.native.source import parse_module


def test_no_finaliser_can_hand_another_thread_the_parser_halfway(monkeypatch):
    parse, collecting = ast.parse, []
    monkeypatch.setattr(ast, "parse", lambda text: collecting.append(gc.isenabled()) or parse(text))
    assert len(parse_module("x = 1").body) == 1
    assert collecting == [False] and gc.isenabled()
