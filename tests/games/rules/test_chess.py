import random
import re

import chess
import pytest

from prunus.games import Options, Searcher, best_move, check, parse_move, perft, solve
from prunus.games.evaluation.weights import estimate_of, weights_of
from prunus.games.rules import Chess
from prunus.games.rules.chess.board import decode
from prunus.games.rules.chess.move_ordering import VALUES, exchange

KIWIPETE = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"


def lines(data, name):
    return (data / "games/chess" / name).read_text("latin-1").splitlines()


@pytest.mark.parametrize(
    ("name", "depth", "step"),
    [("perft.epd", 4, 1), ("perft-marcel.epd", 3, 1), ("perft-marcel.epd", 4, 20)],
)
def test_perft(data, name, depth, step):
    for line in lines(data, name)[::step]:
        count = int(re.search(rf"D{depth} (\d+)", line)[1])
        assert perft(Chess(line.partition(";")[0]), depth) == count, line


def random_game(seed, start=chess.STARTING_FEN):
    """Both boards at each ply. Taking moves back now and then brings repetitions about."""
    rng, ours, theirs = random.Random(seed), Chess(start), chess.Board(start)
    while True:
        yield ours, theirs
        if ours.outcome() is not None:
            return
        move = rng.choice(list(theirs.legal_moves))
        if seed % 2 and len(theirs.move_stack) > 1 and rng.random() < 0.3:
            back = chess.Move(theirs.move_stack[-2].to_square, theirs.move_stack[-2].from_square)
            move = back if back in list(theirs.legal_moves) else move
        san = theirs.san(move)
        assert ours.san(ours.read_move(move.uci())) == san
        ours.play(parse_move(ours, san))
        theirs.push(move)


def result_of(board):
    if board.is_checkmate():
        return -1 if board.turn == chess.WHITE else 1
    rules = board.is_stalemate, board.is_insufficient_material, board.is_fifty_moves
    return 0 if any(rule() for rule in rules) or board.is_repetition(3) else None


@pytest.mark.parametrize("seed", range(16))
def test_random_games_agree_with_python_chess(seed):
    for ours, theirs in random_game(seed, KIWIPETE if seed % 4 > 1 else chess.STARTING_FEN):
        assert ours.fen() == theirs.fen()
        assert sorted(map(ours.notation, ours.moves())) == sorted(map(str, theirs.legal_moves))
        assert (ours.outcome(), ours.in_check()) == (result_of(theirs), theirs.is_check())


def test_the_evaluation_is_the_same_for_both_colours_and_wings():
    for ours, board in random_game(2):
        theirs = board.copy(stack=False)
        fresh, flipped = Chess(ours.fen()), Chess(theirs.mirror().fen())
        assert ours.features() == fresh.features() == [-x for x in flipped.features()]
        theirs.castling_rights, theirs.ep_square = 0, None
        assert Chess(theirs.transform(chess.flip_horizontal).fen()).features() == ours.features()


def plain_exchange(board, square):
    """What the side to move gains by taking on a square with its least piece, or by not taking."""
    attackers = board.attackers(board.turn, square)
    if not attackers:
        return 0
    origin = min(attackers, key=lambda at: (board.piece_type_at(at), at))
    return max(0, after_taking(board, origin, square))


def after_taking(board, origin, square):
    board, gain = board.copy(stack=False), VALUES[(board.piece_type_at(square) or 0) - 1]
    board.set_piece_at(square, board.remove_piece_at(origin))
    board.turn = not board.turn
    return gain - plain_exchange(board, square)


def test_static_exchanges():
    for seed in (2, 6):
        for ours, theirs in random_game(seed, KIWIPETE):
            for piece, origin, target, _ in map(decode, ours.moves()):
                net = exchange(ours, piece, origin, target, VALUES[ours.kinds[target]])
                assert net == after_taking(theirs, origin, target), (ours.fen(), origin, target)


@pytest.mark.parametrize(
    ("position", "outcome"),
    [
        ("f3 e5 g4 Qh4#", -1),
        ("7k/5Q2/6K1/8/8/8/8/8 b", 0),
        ("Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1", None),
        ("Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8", 0),
        ("Nf3 Nf6 Rg1 Ng8 Rh1 Nf6 Rg1 Ng8 Rh1 Nf6", None),  # Castling rights differ at first.
        ("7k/8/6K1/8/8/8/8/R7 w - - 99 80 moves Rb1", 0),
        ("7k/8/6K1/8/8/8/8/R7 w - - 99 80 moves Ra8", 1),
        ("7k/8/8/8/8/8/8/KN6 w", 0),
        ("6nk/8/8/8/8/8/8/KN6 w", None),
        ("6bk/8/8/8/8/8/8/KB6 w", 0),
        ("5b1k/8/8/8/8/8/8/KB6 w", None),
    ],
)
def test_how_games_end(position, outcome):
    assert Chess(position).outcome() == outcome


@pytest.mark.parametrize(
    ("position", "message"),
    [
        ("8/8/8/8/8/8/8/K7 w", "Black has 0 kings"),
        ("k7/8/8/8/8/8/K7 w", "8 ranks"),
        ("k7/8/8/8/8/8/8/K8 w", "rank 1 has 9 squares"),
        ("k7/8/8/8/8/8/8/K6X w", "'X' on rank 1"),
        ("k7/8/8/8/8/8/8/K6P w", "first or the last rank"),
        ("k7/8/8/8/8/8/R7/K7 w", "Black is in check"),
        ("k7/8/8/8/8/8/8/K7 x", "w or b"),
        ("k7/8/8/8/8/8/8/K7", "fields"),
        ("k7/8/8/8/8/8/8/K6R w K", "castling K needs"),
        ("k7/8/8/8/8/8/8/K7 w - e6", "no pawn can"),
        ("k7/8/8/8/8/8/8/K7 w - - -1 1", "halfmove clock"),
        ("e4 e4", "move 2: 'e4' is not legal"),
        ("d4 d5 Nf3 Nf6 Nd2", "ambiguous: it could be Nbd2 or Nfd2"),
        ("k7/7P/8/8/8/8/8/K7 w moves h7h8", "ambiguous"),
        ("f3 e5 g4 Qh4# a3", "game is over"),
    ],
)
def test_bad_positions(position, message):
    with pytest.raises(ValueError, match=message):
        Chess(position)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ('"BOARD w Kq d6 3 9";', "Kq d6 3 9"),
        ("BOARD W K--q D6 3 9.", "Kq d6 3 9"),
        ("BOARD w Ha - d6 3 9", "Kq d6 3 9"),
        ("BOARD w d6 3 9", "- d6 3 9"),
        ("BOARD w -- 3 9", "- - 3 9"),
        ("BOARD w \N{EM DASH} \N{EN DASH} - 3 9", "- - 3 9"),
        ("BOARD w Kq - - 120", "Kq - 0 120"),
        ("BOARD w Kq - ? ?", "Kq - 0 1"),
    ],
)
def test_stray_punctuation_in_a_fen(typed, meant):
    board = "r3k3/8/8/3pP3/8/8/8/4K2R"
    assert Chess(typed.replace("BOARD", board)).fen() == f"{board} w {meant}"


@pytest.mark.parametrize(
    ("text", "move"),
    [
        *[(text, "e1g1") for text in ("O-O", "0-0", "o-o!", "e1h1", "E1G1")],
        *[(text, "e5f7") for text in ("Nxf7", "Nf7", "nf7", "Ne5xf7!?", "♘xf7")],
        ("O-O-O", "e1c1"),
        ("de6", "d5e6"),
        ("a2-a4", "a2a4"),
    ],
)
def test_spellings(text, move):
    assert Chess().notation(parse_move(Chess(KIWIPETE), text)) == move


def test_check_finds_nothing():
    report = check(Chess(KIWIPETE), games=1)
    assert report.ok and report.compiled, str(report)


def test_a_mate_in_three_is_no_draw():
    game = Chess("8/8/8/8/5K2/2Q5/4k3/8 w - - 0 1")
    result = best_move(game, depth=30)
    assert (result.value, result.proven, result.ends_in) == (1, True, 5)
    assert (solve(game).value, solve(game).proven) == (1, True)


def test_short_mates(data):
    searcher, seen = Searcher(options=Options(selective=False)), 0
    for line in lines(data, "matetrack.epd"):
        if 1 <= (moves := int(re.search(r"bm #(-?\d+)", line)[1])) <= 3:
            game, seen = Chess(" ".join(line.split()[:4])), seen + 1
            result = searcher.best_move(game, depth=2 * moves - 1)
            assert result.proven and result.ends_in == 2 * moves - 1, line
            assert result.value == 1 - 2 * game.player
    assert seen == 22


def test_without_quiescence_the_queen_takes_a_guarded_pawn():
    game = Chess("4k3/8/2p5/3p4/8/8/8/3QK3 w")
    on, off = (Searcher(options=Options(quiescence=x)).best_move(game, depth=1) for x in (1, 0))
    assert game.san(off.move) == "Qxd5" != game.san(on.move)


def test_the_search_knows_the_earlier_moves():
    start = "6k1/8/8/8/8/8/q7/6NK w"
    game = Chess(f"{start} moves Nf3 Kg7 Ng1 Kg8 Nf3 Kg7 Ng1 Kh8 Nf3 Kh7 Ng1 Kg8")
    assert game.outcome() == 0
    game, searcher = Chess(f"{start} moves Nf3 Qa3 Ng1 Qa2 Nf3 Qa3 Ng1"), Searcher()
    back = game.read_move("Qa2")
    assert searcher.best_move(Chess(game.fen()), depth=6, among=[back]).value < -1
    assert searcher.best_move(game, depth=6, among=[back]).value == 0
    assert searcher.best_move(game, depth=6).move != back


def test_a_kept_mate_is_not_trusted_past_the_fifty_move_rule():
    searcher, position = Searcher(), "8/8/8/8/5K2/2Q5/4k3/8 w - - {} 90"
    assert searcher.best_move(Chess(position.format(0)), depth=30).ends_in == 5
    late = searcher.best_move(Chess(position.format(96)), depth=30)
    assert (late.value, late.ends_in) == (0, None)


def test_a_board_of_queens_does_not_swamp_quiescence():
    game = Chess("qqqqkqqq/qqqqqqqq/8/8/8/8/QQQQQQQQ/QQQQKQQQ w")
    assert best_move(game, depth=1, nodes=1_000_000).depth == 1


def test_the_network_corrects_the_features_until_a_lead_is_clear():
    def estimates(game):
        return [estimate_of(game, weights_of(game, name)) for name in (None, "linear")]

    network, linear = estimates(Chess(KIWIPETE))
    assert 0 < abs(network - linear) < 150
    network, linear = estimates(Chess("4k3/8/8/8/8/8/8/3QK3 w"))
    assert network == linear > 800


def test_fingerprint():
    """A change that is not meant to alter the search must keep these counts."""
    starts = ["", KIWIPETE, "8/5pk1/6p1/R7/5P1P/r5P1/5K2/8 w"]
    weights = Chess.named_weights["hand-set"]
    counts = [best_move(Chess(start), depth=10, weights=weights).nodes for start in starts]
    assert counts == [55304, 274303, 15468]
