"""A lot is the grain that a warehouse holds from a loading to its unloading, as the log tells it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from app.grain.log import EquipmentRun, FanRun, Handling, LogEntry, MoistureSample, start_of

ONE_FILLING = timedelta(days=60)  # a loading that follows another so soon goes on filling the house
TOP_UP = timedelta(hours=12)  # loadings that take less in all cannot have replaced the grain of a house
PREPARING = timedelta(days=14)  # before a loading, the house is aired and the incoming grain is sampled
TRIAL = timedelta(hours=2)  # a run no longer than this only tests the machine
SECOND = timedelta(seconds=1)


@dataclass(frozen=True)
class Lot:
    loading: Handling | None  # the first; None for the grain that was there when the log began
    log: tuple[LogEntry, ...]
    until: datetime  # the next lot's loading, or the present
    is_last: bool

    @property
    def loadings(self) -> list[Handling]:
        return [entry for entry in self.log if isinstance(entry, Handling) and entry.kind == "loading"]

    @property
    def last_filled(self) -> datetime | None:
        """When the last loading that was no top-up began. An earlier sample does not stand for this grain."""
        return next(iter(_fillings(self.log).values()))[-1].start if self.loading else None

    @property
    def unloadings(self) -> list[Handling]:
        return [entry for entry in self.log if isinstance(entry, Handling) and entry.kind == "unloading"]

    @property
    def unloaded(self) -> datetime | None:
        """An unloading after which the grain was still cooled or sampled left some behind."""
        end = self.unloadings[-1].end if self.unloadings else None
        runs = (run.start for run in self.runs if self.is_last or self.until - run.start > PREPARING)
        return end if end and all(moment < end for moment in (*runs, *(each.time for each in self.samples))) else None

    @property
    def runs(self) -> list[FanRun | EquipmentRun]:
        """Without trials."""
        runs = (entry for entry in self.log if isinstance(entry, FanRun | EquipmentRun))
        return [run for run in runs if (run.end or self.until) - run.start > TRIAL]

    @property
    def samples(self) -> list[MoistureSample]:
        """Without those that may be of the next lot's grain, be its loading logged or still to come."""
        samples = [entry for entry in self.log if isinstance(entry, MoistureSample)]
        end = self.unloadings[-1].end if self.unloadings else None
        if self.is_last and end is None:
            return samples
        return [each for each in samples if (end and each.time < end) or self.until - each.time > PREPARING]


def find_lots(log: Sequence[LogEntry], now: datetime) -> list[Lot]:
    """Oldest first, like the log."""
    log = [entry for entry in log if start_of(entry) <= now]
    lots: list[Lot] = []
    loading, begins = None, 0
    for index, loadings in _fillings(log).items():
        before = Lot(loading, tuple(log[begins:index]), loadings[0].start - SECOND, is_last=False)
        if before.unloaded or not _is_top_up(loadings):
            lots.append(before)
            loading, begins = loadings[0], index
    # An empty house, too, is fumigated and inspected.
    lots = [lot for lot in lots if lot.loading or lot.unloadings or lot.runs or lot.samples]
    return [*lots, Lot(loading, tuple(log[begins:]), now, is_last=True)]


def _fillings(log: Sequence[LogEntry]) -> dict[int, list[Handling]]:
    """Loadings that follow each other closely, by the first one's index in the log."""
    fillings: dict[int, list[Handling]] = {}
    present: list[Handling] = []
    for index, entry in enumerate(log):
        if not isinstance(entry, Handling):
            continue
        if entry.kind == "unloading":
            present = []
        elif present and entry.start - (present[-1].end or present[-1].start) <= ONE_FILLING:
            present.append(entry)
        else:
            present = fillings[index] = [entry]
    return fillings


def _is_top_up(loadings: list[Handling]) -> bool:
    """One that has no end yet may go on for days."""
    return sum((each.end - each.start if each.end else TOP_UP for each in loadings), timedelta()) < TOP_UP
