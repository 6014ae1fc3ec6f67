"""The facts that a loading changes: from when a new value holds, and which are left over from other grain."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from app.advice.reasons import Reason
from app.advice.records.fact_history import FactHistory
from app.grain.lots import Lot

NEW_LOT = timedelta(days=30)  # after a loading's end; a later change is taken for a change of the same grain
EVE = timedelta(days=1)  # a value that is dated by the day of the loading holds from some hours before it
REMARKED = ("grain", "tonnes", "harvest_year")


@dataclass(frozen=True)
class LotFacts:
    history: FactHistory
    entered: Mapping[str, Sequence[datetime]]  # by fact, when each of its values was typed in; oldest first
    lots: Sequence[Lot]

    def remarks(self, moment: datetime) -> list[Reason]:
        return [Reason.of(f"{name}_before_loading") for name in REMARKED if self.is_left_over(name, moment)]

    def is_left_over(self, name: str, moment: datetime) -> bool:
        """Whether its value at that moment dates from before the loading of the lot that was then in store."""
        loaded = max(
            (lot.loading.start for lot in self.lots if lot.loading and lot.loading.start <= moment), default=None
        )
        if loaded is None or getattr(self.history.at(moment), name) is None:
            return False
        return (self.history.holds_since(name, moment) or min(self.entered.get(name, [loaded]))) < loaded - EVE

    def is_for_new_lot(self, name: str, since: datetime) -> bool:
        """Whether a value that holds from then is the first of its lot."""
        starts_lot = any(lot.loading and lot.loading.start == since for lot in self.lots)
        return starts_lot or self.is_left_over(name, since + EVE)

    def new_value_since(self, name: str, now: datetime) -> datetime | None:
        """From when it holds if the keeper does not say. None means always."""
        lot = self.lots[-1]
        if not self.history.was_ever_set(name):
            return lot.loading.start if lot.loading and len(self.lots) > 1 else None
        if not lot.loadings or lot.unloadings or now - (lot.loadings[-1].end or lot.loadings[-1].start) > NEW_LOT:
            return now
        if self.is_left_over(name, now):
            return lot.loadings[0].start
        return next((each.start for each in lot.loadings if each.start > max(self.entered.get(name, [now]))), now)
