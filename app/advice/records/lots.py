"""A lot's account of energy and water."""

from collections.abc import Callable, Sequence
from datetime import datetime

from pydantic import AwareDatetime, BaseModel, Field

from app.advice.reasons import Reason
from app.advice.records.energy import Use, counted_once_kwh
from app.advice.records.fact_history import FactHistory
from app.advice.records.operations import hours_of
from app.advice.records.record import OperationRecord
from app.advice.records.water import water_loss_t
from app.grain.log import EQUIPMENT, EquipmentKind, EquipmentRun, MoistureSample
from app.grain.lots import SECOND, Lot
from app.grain.psychrometrics import GrainType
from app.rounding import rounded


class LotAccount(BaseModel):
    """Sums are of what is known. `incomplete` counts the operations and runs of equipment that lack a figure."""

    warehouse_id: str
    loaded: AwareDatetime | None = Field(description="When its loading began; null if that is not in the log")
    unloaded: AwareDatetime | None = Field(description="When its unloading ended; null while none is logged")
    grain: GrainType | None
    tonnes: float | None = Field(description="Before any unloading")
    harvest_year: int | None
    operations: int
    over_limit: int = Field(description="How many of them used more energy than the limit allows")
    fan_hours: float
    fan_kwh: float
    equipment_kwh: dict[EquipmentKind, float]
    equipment_unmetered: bool = Field(description="Some is full power times hours, which a thermostat does not reach")
    energy_kwh: float
    kwh_per_tonne: float | None
    water_sampled_t: float = Field(description="Lost in the operations that have samples before and after")
    water_estimated_t: float = Field(description="Lost in the others, by the twin's estimate")
    water_loss_t: float
    first_sample: MoistureSample | None
    last_sample: MoistureSample | None
    water_between_samples_t: float | None = Field(description="By those two, whatever the cause; a check on the sum")
    incomplete: int
    remarks: list[Reason] = Field(description="Which of its facts date from before its loading")


def account(
    warehouse_id: str,
    lot: Lot,
    operations: Sequence[OperationRecord],
    history: FactHistory,
    remarks_at: Callable[[datetime], list[Reason]],
    since: datetime,
    until: datetime,
) -> LotAccount:
    """Of the operations given, and of the samples and equipment between the two moments."""
    whole_at = next((each.start - SECOND for each in lot.unloadings if since <= each.start <= until), until)
    facts, equipment = history.at(whole_at), [entry for entry in lot.log if isinstance(entry, EquipmentRun)]
    energies_kwh = counted_once_kwh([Use(run, run.kind, {run.kind}) for run in equipment], history)
    runs = [(run, kwh) for run, kwh in zip(equipment, energies_kwh, strict=True) if since <= run.start <= until]
    equipment_kwh = {kind: sum(kwh for run, kwh in runs if kwh and run.kind == kind) for kind in EQUIPMENT}
    fan_runs = [run for each in operations for run in each.runs]
    fan_kwh = sum(run.energy_kwh or 0 for run in fan_runs)
    sampled_t, estimated_t = (
        sum(each.water_loss_t or 0 for each in operations if each.water_from == basis)
        for basis in ("samples", "estimate")
    )
    samples = [sample for sample in lot.samples if since <= sample.time <= until]
    first, last = samples[0] if samples else None, samples[-1] if len(samples) > 1 else None
    energy_kwh = fan_kwh + sum(equipment_kwh.values())
    return LotAccount(
        warehouse_id=warehouse_id,
        loaded=lot.loading and lot.loading.start,
        unloaded=lot.unloaded,
        grain=facts.grain,
        tonnes=facts.tonnes,
        harvest_year=facts.harvest_year,
        operations=len(operations),
        over_limit=sum(each.within_limit is False for each in operations),
        fan_hours=rounded(hours_of((run.entry.start, run.entry.end) for run in fan_runs if run.entry.end), 2),
        fan_kwh=rounded(fan_kwh, 1),
        equipment_kwh={kind: rounded(kwh, 1) for kind, kwh in equipment_kwh.items()},
        equipment_unmetered=any(kwh and run.energy_kwh is None for run, kwh in runs),
        energy_kwh=rounded(energy_kwh, 1),
        kwh_per_tonne=facts.tonnes and rounded(energy_kwh / facts.tonnes, 3),
        water_sampled_t=rounded(sampled_t, 2),
        water_estimated_t=rounded(estimated_t, 2),
        water_loss_t=rounded(sampled_t + estimated_t, 2),
        first_sample=first,
        last_sample=last,
        water_between_samples_t=water_loss_t(facts.tonnes, first, last),
        incomplete=sum(map(_is_incomplete, operations)) + sum(kwh is None for _, kwh in runs),
        remarks=remarks_at(whole_at),
    )


def _is_incomplete(operation: OperationRecord) -> bool:
    lacks_water = operation.water_loss_t is None and operation.fans != ["headspace"]
    return operation.end is None or operation.energy_kwh is None or lacks_water
