import random
import tracemalloc

import pytest

from prunus.games.records import BadRecord, Expected, Record, read_records
from prunus.games.rules import Checkers, Chess, Connect4, Nim, Othello

KINGS = "4k3/8/8/8/8/8/8/4K2R w K -"
GOOD = '[Event "Good"]\n\n1. d4 *\n'


@pytest.fixture
def read(tmp_path):
    def read(text, game=Chess):
        (tmp_path / "file").write_bytes(text if isinstance(text, bytes) else text.encode())
        return list(read_records(tmp_path / "file", game))

    return read


def played(record):
    assert isinstance(record, Record), record
    game, names = record.start.copy(), []
    for move in record.moves:
        names.append(game.notation(move))
        game.play(move)
    return " ".join(names)


@pytest.mark.parametrize(
    "text",
    [
        "1. e4 e5 2. Nf3 *",
        "1.e4 1...e5 2.Nf3",
        "1. e4 1. ... e5 2 . Nf3 1-0",
        "1. e2-e4, e7-e5, 2. Ng1-f3. 1/2 - 1/2",
        '[Event "?"]\n1 e4 e5 2 Nf3 \N{VULGAR FRACTION ONE HALF}-\N{VULGAR FRACTION ONE HALF}',
        "1. e4!? $1 e5$2 +/- 2. Nf3+= N 1\N{EN DASH}0",
        "1. e4 (1. d4 d5 (1... Nf6 {)} 2. c4 1-0) 2. Zz9) 1\N{HORIZONTAL ELLIPSIS} e5(!)2.Nf3",
        '{first} 1. e4{a ( b\n\n[Site "x"]\n% ; }e5 ; rest { of line\n%1. d4\n2. Nf3 {[%clk 0:01]}',
        '% made by hand\n# really\n[Event "a"] [Site "b"]\n\n[Round "c"]1. e4\n\ne5 2.\nNf3',
        '[FEN ""]\n[Variant "Standard"]\n1. e4 e5 2. \N{WHITE CHESS KNIGHT}f3*',
    ],
)
def test_spellings_of_a_chess_game(read, text):
    (record,) = read(text)
    assert (played(record), record.text, record.is_game) == ("e2e4 e7e5 g1f3", "", True)


@pytest.mark.parametrize(
    "text",
    [
        "1. 9-14 22-18 2. 5-9 18-15 3. 10x19 1-0",
        "1.09-14 22-18! 2. 5- 9* 18 - 15 (?) 3.10:19 2-0",
        '[GameType "21,B,8,8,N1,0"]\n[Result "0-0"]\n1. 9-14 22-18 2. 5-9 18-15 3. 10-19 0-0',
    ],
)
def test_spellings_of_a_checkers_game(read, text):
    assert list(map(played, read(text, Checkers))) == ["9-14 22-18 5-9 18-15 10x19"]


def test_castling_with_zeros_is_not_a_result(read):
    (record,) = read(f'[FEN "{KINGS} 0 1"]\n1. 0-0 Kd7 0-1')
    assert (played(record), record.text) == ("e1g1 e8d7", f"{KINGS} 0 1")


def test_othello_games_may_leave_out_passes(read):
    (record,) = read('[Result "33-31"]\n1. D3 C3 2. B3 B2 3. F5 A3 4. A1 C1 5. E3 33-31', Othello)
    assert played(record) == "d3 c3 b3 b2 f5 a3 a1 c1 pass e3"


def test_numbers_are_moves_where_a_game_writes_them_so(read):
    good, bad = read("1. 4 4 2. 5 *\n1. 4 9 *", Connect4)
    assert (played(good), bad.line) == ("4 4 5", 2)


def test_games_are_told_apart_without_results_or_blank_lines(read):
    records = read('[Event "a"]\n[Event "b"]\n1. e4\n[Site "c"]\n1. d4 d5\n1. c4 1-0 1. f4')
    assert list(map(played, records)) == ["", "e2e4", "d2d4 d7d5", "c2c4", "f2f4"]
    assert [record.line for record in records] == [1, 2, 4, 6, 6]


def test_bare_fen_tags_are_positions(read):
    records = read('[FEN "B:W21:B1"]\n[FEN "W:W22:B2"] *\n[fen "W:W23:B3."]', Checkers)
    assert [record.end().fen() for record in records] == ["B:W21:B1", "W:W22:B2", "W:W23:B3"]
    assert not any(record.is_game for record in records)


def test_tags_keep_quotes_and_brackets(read):
    (record,) = read(r'[A "x \"y\" \\"] [B "the "Immortal" [1]; {"]' + '\n[C "D:\\"]')
    assert record.tags == {"A": 'x "y" \\', "B": 'the "Immortal" [1]; {', "C": "D:\\"}


def test_a_game_goes_on_past_a_draw_that_nobody_claimed(read):
    (record,) = read("1. " + "Nf3 Nf6 Ng1 Ng8 " * 3 + "e4")
    assert len(record.moves) == 13


def test_a_null_move_is_read_as_odds_only(read):
    odds, later = read("1. e4 -- 2. d4 e6 *\n1. e4 e5 2. -- d5 *")
    assert played(odds) == "e2e4 0000 d2d4 e7e6"
    assert later == BadRecord(2, "ply 3: '--' is a null move, which the rules do not allow")


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("1. e4 e5\n2. Ke3 Nc6 3. Zz 1-0", 2, "ply 3: 'Ke3' is not legal"),
        ("1. d4 d5 2. Nf3 Nf6\n\n3. Nd2", 3, "ambiguous: it could be Nbd2 or Nfd2"),
        ("1. f3 e5 2. g4 Qh4# 3. a3", 1, "the game is over"),
        ('[Event "x"]\n[FEN "8/8/8/8/8/8/8/8 w - - 0 1"]\n1. e4 *', 2, "0 kings"),
        ('[Event "x"]\n[Variant "Atomic"]\n1. e4 *', 2, "Variant 'Atomic' has other rules"),
        ('[Event "x"]\n[Site "y\n[Date "z"]\n1. e4 *', 2, "not a tag"),
        ("1. e4\ne5 {oh\n2. Nf3 *", 2, "comment opens with { and is never closed"),
        ("1. e4\n(1. d4\n e5 *", 2, "variation opens with ( and is never closed"),
        ("1. e4\n) e5 *", 2, "closes no variation"),
        ("1. e4 {a {b}\n} e5 *", 2, "'}' is not legal"),
        ('1. e4\n/FEN "x"/ *', 2, "only in a FEN tag"),
        ("My games", 1, "'My' is not legal"),
    ],
)
def test_a_bad_game_is_reported_with_its_line_and_the_next_is_read(read, text, line, words):
    bad, good = read(f"{text}\n{GOOD}")
    assert (bad.line, played(good)) == (line, "d2d4")
    assert words in bad.message


def test_other_draughts_are_refused(read):
    (bad,) = read('[GameType "20"]\n1. 11-15 *', Checkers)
    assert "GameType '20'" in bad.message


def test_epd(read):
    first, second, third, fourth = read(
        f'{KINGS} bm O-O Rh8+; am Rh2;id "a; b"; hmvc 3; fmvn 9;\n'
        f"{KINGS} 0 1 ;D1 15; D2 66\0\n{KINGS} bm #-2; 00:00;\n{KINGS} dm 3"
    )
    best, avoid = first.expected.best, first.expected.avoid
    assert list(map(first.start.notation, best + avoid)) == ["e1g1", "h1h8", "h1h2"]
    assert (first.tags["id"], first.text) == ("a; b", f"{KINGS} 3 9")
    assert second.expected == Expected(perft={1: 15, 2: 66})
    assert (third.expected.mate, fourth.expected.mate) == (-2, 3)


@pytest.mark.parametrize(
    ("tail", "words"),
    [("bm Qd1;", "bm: 'Qd1'"), ("bm #x;", "whole number"), (";D1 many", "D1"), ("x 1", "clock")],
)
def test_bad_epd(read, tail, words):
    bad, good = read(f"{KINGS} {tail}\n{KINGS} 0 1 moves e1g1")
    assert (bad.line, good.end().player) == (1, 1)
    assert words in bad.message


@pytest.mark.parametrize("fields", ["K \N{EN DASH}", "K e9", "K"])
def test_a_damaged_field_is_not_taken_for_an_operation(read, fields):
    (record,) = read(f"{KINGS[:-3]} {fields} bm Rh2;")
    assert isinstance(record, BadRecord)


def test_obf_values_are_black_s(read):
    (start,) = read("f5", Othello)
    board = start.end().obf()
    scored, bare, bad = read(
        f"% FFO\n{board}; F4:-8; D6:+2; F6:+2;\n{board};\n{board}; A1:0;", Othello
    )
    assert list(map(scored.start.notation, scored.expected.best)) == ["d6", "f6"]
    assert (scored.expected.value, bare.expected, bad.line) == (-2, Expected(), 4)


@pytest.mark.parametrize(
    "text",
    [
        "number\tmoves\tdeck\n1\t9-13 21-17\tmail",
        'Ballots\n\n"Deck","Moves"\n,\n"mail","9-13 21-17"\nDeck,Moves',
        "\tmoves\tdeck\n\t9-13 21-17\tmail",
        "# number, moves\n#;moves;deck;\n# a remark\n#1;9-13 21-17;mail;",
    ],
)
def test_tables(read, text):
    (record,) = read(text, Checkers)
    assert (played(record), record.tags["deck"], record.is_game) == ("9-13 21-17", "mail", False)


def test_bad_rows(read):
    records = read("fen,moves\nB:W21:B1,1-5\nB:W21:B1,2,1-5\nB:W21:B1,1-7", Checkers)
    assert [type(record) for record in records] == [Record, BadRecord, BadRecord]


def test_any_game_s_own_lines(read):
    records = read("# heaps\n\n 1 2 \n0,2\n0,9", Nim)
    assert [record.end().heaps for record in records[:2]] == [[1, 2], [1, 4, 5]]
    assert [record.line for record in records] == [3, 4, 5]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "latin-1"]
)
def test_encodings(read, encoding, newline):
    name = "Andr\N{LATIN SMALL LETTER E WITH ACUTE}"
    text = f'[White "{name}"]\n\n1. e4 *\n'.replace("\n", newline).encode(encoding)
    first, second = read(text + text)
    assert (first.tags, second.tags, second.line) == ({"White": name}, {"White": name}, 4)


def test_a_binary_file_is_refused(read):
    with pytest.raises(ValueError, match="not a text file"):
        read(b"PK\x03\x04\x00\x00\x08\x00\xff")


def test_a_big_file_is_not_held_in_memory(tmp_path):
    (tmp_path / "big").write_text(f"1. 0,1 {{{'x' * 5000}}} *\n" * 2000)
    tracemalloc.start()
    try:
        count = sum(len(record.moves) for record in read_records(tmp_path / "big", Nim))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert count == 2000
    assert peak < 3e6


def test_damaged_files_give_records_or_clear_refusals(read):
    rng = random.Random(0)
    samples = [
        f'{GOOD}[FEN "{KINGS}"]\n1. O-O {{a}} (1. Rh2 $1) Kd7 *',
        f'{KINGS} bm O-O; id "a";D1 15',
    ]
    for _ in range(400):
        text = list(rng.choice(samples))
        for _ in range(3):
            text[rng.randrange(len(text))] = rng.choice('{}()[]";\n .-#0x\\\N{SUPERSCRIPT TWO}')
        for record in read("".join(text)):
            assert isinstance(getattr(record, "error", None), ValueError | None), text
