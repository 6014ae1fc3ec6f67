"""Groups fan runs into operations. Five nights of fans between two scans share one drop, so only together can they be
judged.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import Literal, get_args

from app.advice.rules.modes import Fan, fans_of
from app.grain.log import FanRun, Handling, Mode
from app.twin.house import FanHours, to_hours
from app.twin.runs import LONGEST_PAUSE_H

SCAN_WITHIN = timedelta(days=7)  # of an operation's start and of its end

FanSet = Literal["main", "slow", "headspace"]
Span = tuple[datetime, datetime]


@dataclass(frozen=True)
class Run:
    record_ids: tuple[int, ...]  # of its first record in the log, and of each correction in turn
    entry: FanRun
    until: datetime  # its end; while it has none, as far as it is taken to have come
    starts_operation: bool | None = None  # the keeper's split or join
    repeats_slow_run: bool = False  # it names no fans, and the slow ones are logged for most of its hours

    @property
    def span(self) -> Span:
        return self.entry.start, self.until

    @property
    def names_fans(self) -> bool:
        """A source's report that the fans ran does not say which."""
        return self.entry.mode is not None or self.entry.slow_fans

    @property
    def fan_set(self) -> FanSet:
        if fans_of(self.entry.mode) == "headspace":
            return "headspace"
        return "slow" if self.entry.slow_fans or self.repeats_slow_run else "main"

    @property
    def possible_sets(self) -> set[FanSet]:
        return {self.fan_set} if self.names_fans else {"main", "slow"}


@dataclass(frozen=True)
class Operation:
    runs: tuple[Run, ...]  # oldest first

    @property
    def id(self) -> int:
        """It outlasts corrections."""
        return self.runs[0].record_ids[0]

    @property
    def start(self) -> datetime:
        return self.runs[0].entry.start

    @cached_property
    def until(self) -> datetime:
        return max(run.until for run in self.runs)

    @property
    def end(self) -> datetime | None:
        return self.until if all(run.entry.end for run in self.runs) else None

    @property
    def fans(self) -> Fan:
        return fans_of(self.runs[0].entry.mode)

    @property
    def modes(self) -> list[Mode]:
        return list(dict.fromkeys(run.entry.mode for run in self.runs if run.entry.mode))

    @property
    def fan_sets(self) -> list[FanSet]:
        return list(dict.fromkeys(run.fan_set for run in self.runs))

    @property
    def spans(self) -> list[Span]:
        """Of the runs that have ended."""
        return [(run.entry.start, run.entry.end) for run in self.runs if run.entry.end]


def group_runs(
    runs: Sequence[Run], handlings: Sequence[Handling], scanned_between: Callable[[datetime, datetime], bool]
) -> list[Operation]:
    """Oldest first, like the runs. The pile's fans and the headspace's have operations of their own."""

    def continues(operation: Operation, run: Run) -> bool:
        start, mode = run.entry.start, run.entry.mode
        if run.starts_operation is not None:
            return not run.starts_operation
        if any(operation.runs[-1].entry.start < handling.start <= start for handling in handlings):
            return False
        rest, same_purpose = start - operation.until, not (mode and operation.modes) or mode in operation.modes
        if same_purpose and rest <= timedelta(hours=LONGEST_PAUSE_H):
            return True
        return operation.fans == "pile" and rest <= SCAN_WITHIN and not scanned_between(operation.until, start)

    slow = [run.span for run in runs if run.fan_set == "slow"]
    runs = [
        run if run.names_fans else replace(run, repeats_slow_run=2 * shared_h(run.span, slow) > hours_of([run.span]))
        for run in runs
    ]
    operations: list[Operation] = []
    for fans in get_args(Fan):
        own: list[Operation] = []
        for run in (run for run in runs if fans_of(run.entry.mode) == fans):
            earlier = own.pop().runs if own and continues(own[-1], run) else ()
            own.append(Operation((*earlier, run)))
        operations += own
    return sorted(operations, key=lambda operation: operation.start)


def hours_of(spans: Iterable[Span]) -> float:
    """Spans that overlap count once."""
    return sum(end_h - start_h for start_h, end_h in FanHours([(to_hours(a), to_hours(b)) for a, b in spans]).spans)


def shared_h(span: Span, others: Iterable[Span]) -> float:
    """The hours of a span that any of the others has too."""
    return hours_of(
        (max(span[0], start), min(span[1], end)) for start, end in others if start < span[1] and span[0] < end
    )
