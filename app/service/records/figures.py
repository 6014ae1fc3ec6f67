"""The figures that need months of checked scans: the grain's state at a moment, and an operation's prediction.

The worker stores them ahead of time. A stored one counts only while all that it rests on is the same; otherwise the
reader works it out itself.
"""

import hashlib
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import cached_property
from importlib.metadata import version
from typing import TypeVar

import sqlalchemy as sa
from pydantic import BaseModel

from app.advice.records.grain_state import GrainState, grain_state
from app.advice.records.operations import SCAN_WITHIN, Operation
from app.advice.records.prediction import AirSpread, Prediction, air_during, air_spread, predicted
from app.advice.situation import Situation
from app.grain.clock import to_datetime
from app.service.depot import Depot
from app.service.depot_news import WITHOUT_SENSOR_AFTER, depot_news
from app.service.situations import load_situation
from app.service.twin_learning import with_earlier_runs
from app.store.layouts import load_layout
from app.store.readings.outside_sensors import without_outside_air
from app.store.results.record_figures import StoredFigure, count_air, load_figure, scan_times_between

RELEASE = version("granair")  # another may work them out differently
NEXT_TRY = timedelta(hours=6)  # after an unusable scan, so that a broken hourly feed is not tried 168 times

Figure = TypeVar("Figure", bound=BaseModel)


class _State(BaseModel):
    state: GrainState | None


class Course(BaseModel):
    air: AirSpread
    prediction: Prediction | None


class Figures:
    """Of one warehouse, in one snapshot of the store. `fresh` has those that had to be worked out."""

    def __init__(self, depot: Depot, connection: sa.Connection, warehouse_id: str) -> None:
        self._depot, self._connection, self._id = depot, connection, warehouse_id
        self.fresh: dict[str, StoredFigure] = {}

    def state_at(self, moment: datetime, name: str | None = None) -> GrainState | None:
        """As the advice had it then. States that share a `name` replace each other in the store."""

        def work_out() -> _State:
            return _State(state=grain_state(self._situation(moment), self._depot.settings.advice))

        return self._figure(_State, name or f"state {moment.timestamp()}", moment, moment, "", work_out).state

    def state_before(self, moment: datetime) -> GrainState | None:
        state = self.state_at(moment)
        return state if state and moment - state.scan_time <= SCAN_WITHIN else None

    def state_after(self, moment: datetime, now: datetime) -> GrainState | None:
        """At the first usable scan from then on."""
        times = scan_times_between(self._connection, self._id, moment, min(moment + SCAN_WITHIN, now))
        tried: list[datetime] = []
        for time in map(to_datetime, times):
            if len(tried) < 3 or time - tried[-1] >= NEXT_TRY:
                if (state := self.state_at(time)) and state.scan_time >= moment.replace(microsecond=0):
                    return state
                tried.append(time)
        return None

    def course(self, operation: Operation, facts_and_log: str) -> Course:
        """Of one that has ended. `facts_and_log` is whatever of those it may rest on, as text."""
        depot, settings = self._depot, self._depot.settings

        def work_out() -> Course:
            air, prediction = self._situation(operation.until).air, None
            if operation.fans == "pile":
                at_start = with_earlier_runs(depot, self._connection, self._id, self._situation(operation.start))
                prediction = predicted(operation, at_start, air, settings.advice)
            return Course(air=air_spread(air_during(operation, air)), prediction=prediction)

        inputs = f"{operation} {facts_and_log} {settings.advice!r}"
        return self._figure(Course, f"course {operation.id}", operation.start, operation.until, inputs, work_out)

    def _situation(self, moment: datetime) -> Situation:
        return load_situation(self._depot, self._connection, self._id, moment)

    def _figure(
        self,
        kind: type[Figure],
        name: str,
        since: datetime,
        until: datetime,
        inputs: str,
        work_out: Callable[[], Figure],
    ) -> Figure:
        stations = [self._id, *filter(None, map(self._air_lender, sorted({since, until})))]
        air_rows = [(each, count_air(self._connection, each, since - SCAN_WITHIN, until)) for each in stations]
        basis = hashlib.sha256(f"{self._common} {until.timestamp()} {air_rows} {inputs}".encode()).hexdigest()[:32]
        if name in self.fresh and self.fresh[name].basis == basis:
            return kind.model_validate(self.fresh[name].figure)
        if (stored := load_figure(self._connection, self._id, name, basis)) is not None:
            return kind.model_validate(stored)
        figure = work_out()
        self.fresh[name] = StoredFigure(name, basis, until, figure.model_dump(mode="json"))
        return figure

    def _air_lender(self, moment: datetime) -> str | None:
        """The warehouse whose outside air this one went by."""
        if not without_outside_air(self._connection, [self._id], moment - WITHOUT_SENSOR_AFTER, moment):
            return None  # which is much quicker to tell than the whole news
        lender = depot_news(self._depot, self._connection, [self._id], moment)[self._id].air_lender
        return lender.warehouse_id if lender else None

    @cached_property
    def _common(self) -> str:
        return f"{RELEASE} {self._depot.zone.key} {load_layout(self._connection, self._id)!r}"
