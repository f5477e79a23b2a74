"""Small games in deliberately different styles of Python, all of which should compile."""

from corpus.array_gomoku import ArrayGomoku
from corpus.bitboard_othello import BitboardOthello
from corpus.coin_row import CoinRow
from corpus.dataclass_wild import WildTicTacToe
from corpus.dice_duel import DiceDuel
from corpus.inherited_pieces import KnightsAndPawns
from corpus.naive_kalah import NaiveKalah
from corpus.nested_connect4 import NestedConnect4
from corpus.pawn_race import PawnRace
from corpus.tuple_toads import ToadsAndFrogs

GAMES = {
    "naive_kalah": NaiveKalah,
    "nested_connect4": NestedConnect4,
    "array_gomoku": ArrayGomoku,
    "dataclass_wild": WildTicTacToe,
    "bitboard_othello": BitboardOthello,
    "inherited_pieces": KnightsAndPawns,
    "dice_duel": DiceDuel,
    "coin_row": CoinRow,
    "tuple_toads": ToadsAndFrogs,
    "pawn_race": PawnRace,
}
