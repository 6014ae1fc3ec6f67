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
    surely_new: bool = False  # so much grain was moved that none of the lot before can be left

    @property
    def loadings(self) -> list[Handling]:
        return [entry for entry in self.log if isinstance(entry, Handling) and entry.kind == "loading"]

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
    loading, begins, surely_new = None, 0, False
    for index, loadings in _fillings(log).items():
        before = Lot(loading, tuple(log[begins:index]), loadings[0].start - SECOND, False, surely_new)
        if before.unloaded or not _is_top_up(loadings):
            lots.append(before)
            emptied = before.unloaded is not None and _duration(before.unloadings, now) >= TOP_UP
            loading, begins, surely_new = loadings[0], index, emptied or _duration(loadings, now) >= TOP_UP
    # An empty house, too, is fumigated and inspected.
    lots = [lot for lot in lots if lot.loading or lot.unloadings or lot.runs or lot.samples]
    return [*lots, Lot(loading, tuple(log[begins:]), now, True, surely_new)]


def oldest_loading(lots: Sequence[Lot]) -> Handling | None:
    """That of the oldest grain that may be left; None if it is older than the log."""
    return next((lot.loading for lot in reversed(lots) if lot.surely_new), lots[0].loading)


def last_sample(log: Sequence[LogEntry], now: datetime) -> MoistureSample | None:
    """None if that grain may have been replaced. A top-up leaves it in the house, unless some was taken out first."""
    log = [entry for entry in log if start_of(entry) <= now]
    samples = (entry for entry in reversed(log) if isinstance(entry, MoistureSample))
    sample = max(samples, key=lambda each: each.time, default=None)
    if sample and (loadings := loadings_since(sample, log)):
        unloadings = (entry for entry in log if isinstance(entry, Handling) and entry.kind == "unloading")
        made_room = any((each.end or now) > sample.time and each.start <= loadings[-1].start for each in unloadings)
        return None if made_room or not _is_top_up(loadings) else sample
    return sample


def loadings_since(sample: MoistureSample, log: Sequence[LogEntry]) -> list[Handling]:
    return [each for each in log if isinstance(each, Handling) and each.kind == "loading" and each.start > sample.time]


def _fillings(log: Sequence[LogEntry]) -> dict[int, list[Handling]]:
    """Loadings that follow each other closely, by the first one's index in the log."""
    fillings: dict[int, list[Handling]] = {}
    present: list[Handling] = []
    for index, entry in enumerate(log):
        if not isinstance(entry, Handling):
            continue
        longest_pause = PREPARING if _is_top_up(present) else ONE_FILLING
        if entry.kind == "unloading":
            present = []
        elif present and entry.start - (present[-1].end or present[-1].start) <= longest_pause:
            present.append(entry)
        else:
            present = fillings[index] = [entry]
    return fillings


def _is_top_up(loadings: Sequence[Handling]) -> bool:
    """One that has no end yet, or was logged as a mere moment, may take days."""
    lengths = (each.end - each.start if each.end and each.end > each.start else TOP_UP for each in loadings)
    return sum(lengths, timedelta()) < TOP_UP


def _duration(handlings: Sequence[Handling], now: datetime) -> timedelta:
    return sum((min(each.end or now, now) - each.start for each in handlings), timedelta())
