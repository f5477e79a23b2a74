"""A duel with dice: float attributes, chance and a little of the math module."""

import math

from prunus.games import CHANCE, Game

JAB, SWING, REST = range(3)
DAMAGE = [1.5, 4.25]
HIT_CHANCE = [0.8, 0.35]
CRITICAL = 0.1


class DiceDuel(Game):
    def __init__(self, health=6.0, rounds=4):
        self.full_health = health
        self.health = [health, health]
        self.fatigue = 1.0
        self.turns_left = 2 * rounds
        self.attacker = 0
        self.attack = JAB
        self.player = 0

    def moves(self):
        if self.health[self.player] < self.full_health:
            return [JAB, SWING, REST]
        return [JAB, SWING]

    def chances(self):
        hit = HIT_CHANCE[self.attack]
        yield 0, 1 - hit
        yield 1, hit * (1 - CRITICAL)
        yield 2, hit * CRITICAL

    def play(self, move):
        if self.player == CHANCE:
            self.health[1 - self.attacker] -= move * DAMAGE[self.attack] * self.fatigue
            self.fatigue *= 0.95
            self.end_turn()
        elif move == REST:
            self.health[self.player] = min(self.full_health, self.health[self.player] + 1)
            self.end_turn()
        else:
            self.attack = move
            self.player = CHANCE

    def end_turn(self):
        self.turns_left -= 1
        self.player = self.attacker = 1 - self.attacker

    def outcome(self):
        first, second = self.health
        if min(self.health) <= 0:
            return 1.0 if first > second else -1.0
        if not self.turns_left:
            return 0.0 if abs(first - second) < 0.5 else math.copysign(0.5, first - second)
        return None

    def evaluate(self):
        lead = self.health[0] - self.health[1]
        return lead / math.sqrt(lead**2 + self.full_health)

    def bounds(self):
        return -1.0, 1.0
