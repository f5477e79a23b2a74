"""Othello on two 64-bit bitboards."""

from prunus.games import Game

FULL = 0xFFFF_FFFF_FFFF_FFFF
NOT_A = 0xFEFE_FEFE_FEFE_FEFE
NOT_H = 0x7F7F_7F7F_7F7F_7F7F
CORNERS = 1 | 1 << 7 | 1 << 56 | 1 << 63
PASS = 64

RAYS = (
    (1, NOT_A),
    (-1, NOT_H),
    (8, FULL),
    (-8, FULL),
    (9, NOT_A),
    (-9, NOT_H),
    (7, NOT_H),
    (-7, NOT_A),
)


def shift(b, step, mask):
    return (b << step) & mask if step > 0 else (b >> -step) & mask


def legal(own, opp):
    empty = ~(own | opp) & FULL
    found = 0
    for step, mask in RAYS:
        run = shift(own, step, mask) & opp
        while run:
            run = shift(run, step, mask)
            found |= run & empty
            run &= opp
    return found


def squares(b):
    while b:
        low = b & -b
        yield low.bit_length() - 1
        b ^= low


class BitboardOthello(Game):
    margin = True

    def __init__(self):
        self.black = 0x0000_0008_1000_0000
        self.white = 0x0000_0010_0800_0000
        self.player = 0

    def sides(self):
        return (self.white, self.black) if self.player else (self.black, self.white)

    def moves(self):
        b = legal(*self.sides())
        if b == 0:
            yield PASS
        else:
            yield from squares(b)

    def play(self, sq):
        if sq != PASS:
            own, opp = self.sides()
            disc = 1 << sq
            for step, mask in RAYS:
                flips = 0
                x = shift(disc, step, mask)
                while x & opp:
                    flips |= x
                    x = shift(x, step, mask)
                if x & own:
                    own |= flips
                    opp &= ~flips
            own |= disc
            self.black, self.white = (opp, own) if self.player else (own, opp)
        self.player = 1 - self.player

    def outcome(self):
        if legal(self.black, self.white) or legal(self.white, self.black):
            return None
        return self.black.bit_count() - self.white.bit_count()

    def evaluate(self):
        corners = (self.black & CORNERS).bit_count() - (self.white & CORNERS).bit_count()
        black, white = legal(self.black, self.white), legal(self.white, self.black)
        return 8 * corners + black.bit_count() - white.bit_count()
