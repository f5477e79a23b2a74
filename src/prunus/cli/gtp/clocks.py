"""A player's time as GTP has it: main time, and then Canadian byo-yomi."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass
class TimeLeft:
    """It counts down by itself, since a controller need not send `time_left`."""

    period: float
    period_stones: int
    seconds: float
    stones: int = 0
    """That must be played within `seconds`. It is 0 in the main time."""

    def allowance(self) -> tuple[float, int]:
        """The seconds, and the stones that they must last."""
        if self.stones or not self.period_stones or self.seconds > self.period:
            return self.seconds, self.stones
        return self.period, self.period_stones

    def spend(self, seconds: float) -> None:
        self.seconds -= seconds
        if self.stones == 0 and self.seconds <= 0 and self.period_stones:
            self.seconds, self.stones = self.seconds + self.period, self.period_stones
        if self.stones == 1 and self.period_stones:
            self.seconds, self.stones = self.period, self.period_stones
        elif self.stones > 1:
            self.stones -= 1
        self.seconds = max(self.seconds, 0)
