"""Timings, and the table that they are collected in."""

import itertools
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

MOST_RUNS = 1000


@dataclass
class Timing:
    interface: str
    work: str
    input: str
    seconds: list[float]
    peak_mb: float | None = None
    # Set where calls overlap, so that it is not one over the mean.
    rate: float | None = None

    def ms(self, percentile: float = 50) -> float:
        return 1000 * float(np.percentile(self.seconds, percentile))

    def per_second(self) -> float:
        return self.rate or len(self.seconds) / sum(self.seconds)

    def cells(self) -> list[str]:
        figures = [figure(value) for value in (self.ms(), self.ms(99), self.per_second())]
        peak = "" if self.peak_mb is None else f"{self.peak_mb:,.0f}"
        return [self.interface, self.work, self.input, *figures, str(len(self.seconds)), peak]


@dataclass
class Timings:
    budget: float
    rows: list[Timing] = field(default_factory=list)

    def add(self, timing: Timing) -> Timing:
        print(" | ".join(timing.cells()), file=sys.stderr, flush=True)
        self.rows.append(timing)
        return timing

    def repeat(self, work: Callable[[int], object], budgets: float = 1, most: int = MOST_RUNS) -> list[float]:
        """The seconds of each call of `work(run)`, made until the time is used."""
        seconds: list[float] = []
        end = time.perf_counter() + budgets * self.budget
        for run in itertools.islice(itertools.count(), most):
            start = time.perf_counter()
            work(run)
            seconds.append(time.perf_counter() - start)
            if time.perf_counter() > end:
                break
        return seconds

    def find(self, interface: str, work: str, input: str | None = None) -> Timing | None:
        found = (row for row in self.rows if (row.interface, row.work) == (interface, work))
        return next((row for row in found if input in (None, row.input)), None)


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
