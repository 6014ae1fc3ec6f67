"""Seeded draws, as plain Python values."""

import math
from collections.abc import Mapping
from random import Random
from typing import TypeVar

Option = TypeVar("Option")


class Chance:
    def __init__(self, seed: int) -> None:
        self._random = Random(int(seed))

    def between(self, low: float, high: float) -> float:
        return self._random.uniform(low, high)

    def scale(self, low: float, high: float) -> float:
        """Uniform in the logarithm."""
        return math.exp(self.between(math.log(low), math.log(high)))

    def normal(self, deviation: float) -> float:
        return self._random.gauss(0, deviation)

    def whole(self, low: int, high: int) -> int:
        """Both ends are included."""
        return self._random.randint(low, high)

    def seed(self) -> int:
        return self._random.getrandbits(32)

    def happens(self, probability: float) -> bool:
        return self._random.random() < probability

    def pick(self, shares: Mapping[Option, float]) -> Option:
        return self._random.choices(list(shares), list(shares.values()))[0]

    def moments(self, per_year: float, days: float) -> list[float]:
        """The days on which something happens that has no memory."""
        moments, day = [], 0.0
        while (day := day + self._random.expovariate(per_year / 365)) < days:
            moments.append(day)
        return moments
