"""How much of its safe storage time a house's grain has used, on the whole and at its worst point."""

from datetime import date, timedelta

import numpy as np
from pydantic import BaseModel, Field

from app.advice.climate import day_of_year
from app.advice.observation import Observation
from app.advice.reasons import Reason
from app.advice.situation import Situation
from app.grain.ageing import LIFE_MODELS, Ageing, LifeModel, LifeModelName, temperature_ageing_c, warm_days
from app.grain.arrays import Flags, Floats
from app.grain.log import MoistureSample
from app.rounding import rounded
from app.twin.equipment import SUN_C, SURFACE_DAYS, WALL_DAYS
from app.twin.traits import USUAL_DEPTH_M

SETTLES_IN = timedelta(days=60)  # later days are summed anew each time, so that corrected readings count
YEARS_AHEAD = 3  # by then the grain's course repeats itself
TOP_DAYS = 30.0  # in which a top sensor closes two thirds of its gap to the headspace


class Life(BaseModel):
    warm_days: float = Field(description="Days of ageing at 20 °C")
    used_share: float | None = Field(description="Of the safe storage time; null where no model fits")
    days_left: int | None = Field(description="Under the forecast, and beyond it under the climate, if nobody acts")


class StorageLife(BaseModel):
    since: date = Field(description="The day from which it is counted")
    whole: Life
    worst: Life = Field(description="Of the buried sensor with the most warm days")
    worst_place: Reason
    model: LifeModelName | None
    notes: list[Reason] = Field(description="The model with its range, and what is not counted")


def ageing_until(situation: Situation, until: date) -> Ageing | None:
    """It goes on from the situation's record if that is of this grain, and else begins with its readings."""
    history, known, filled = situation.history, situation.ageing, situation.filled_on
    if history is None or not situation.buried.any():
        return None
    if not (known and continues(known, situation)):
        since = max(filled or history.first_day, history.first_day)
        known = Ageing(since=since, until=since, filled_on=filled)
    return known.continued(history, situation.grain_shares, until)


def continues(known: Ageing, situation: Situation) -> bool:
    history = situation.history
    return (
        history is not None
        and history.first_day <= known.until <= history.day(len(history) + 1)
        and len(known.by_sensor) in (0, situation.buried.size)
        and known.filled_on == situation.filled_on
    )


def settled_ageing(situation: Situation) -> Ageing | None:
    """What is worth storing."""
    return ageing_until(situation, situation.history.last_day - SETTLES_IN) if situation.history else None


def storage_life(situation: Situation, seen: Observation) -> StorageLife | None:
    """None for an empty house, and before the grain's first day."""
    ageing, buried = ageing_until(situation, situation.today + timedelta(days=1)), situation.buried
    if not (ageing and ageing.by_sensor) or seen.buried_c is None or situation.empty_days[-1]:
        return None
    sample, samples, by_sensor = seen.sample, _samples(situation, ageing), np.reshape(ageing.by_sensor, buried.shape)
    model, model_note = _model(situation, sample, samples)
    row, column, layer = map(int, np.unravel_index(np.where(buried, by_sensor, -1).argmax(), buried.shape))
    worst = np.zeros(buried.shape)
    worst[row, column, layer] = 1
    whole_days, coming_c = max(sum(ageing.by_month.values()), 1e-9), _coming_c(situation, seen.buried_c)
    used_share = _used_share(samples, ageing, model) if model else 0.0

    def life(days: float, shares: Floats) -> Life:
        if not (model and sample):
            return Life(warm_days=rounded(days, 1), used_share=None, days_left=None)
        share, coming_days = used_share * days / whole_days, _coming_warm_days(situation, coming_c, shares)
        left = _days_until(coming_days, (1 - share) * model.safe_warm_days(sample.moisture_pct))
        return Life(warm_days=rounded(days, 1), used_share=rounded(share, 3), days_left=left)

    return StorageLife(
        since=ageing.since,
        whole=life(whole_days, situation.grain_shares),
        worst=life(float(by_sensor[row, column, layer]), worst),
        worst_place=Reason.of("place", **situation.geometry.place((row, column, layer))),
        model=model.name if model else None,
        notes=[model_note, *_uncounted(ageing)],
    )


def _model(
    situation: Situation, sample: MoistureSample | None, samples: list[tuple[date, float]]
) -> tuple[LifeModel | None, Reason]:
    """That of the grain, if it fits the last sample and the wettest; and what to say of it."""
    if not (grain := situation.facts.grain) or not (model := LIFE_MODELS.get(grain)):
        return None, Reason.of("life_without_model")
    fits = sample and model.fits(sample.moisture_pct) and model.fits(max(pct for _, pct in samples))
    code = f"life_by_{model.name}" if fits else "life_out_of_range" if sample else "life_needs_sample"
    low_pct, high_pct = model.moisture_range_pct
    return model if fits else None, Reason.of(code, low_pct=low_pct, high_pct=high_pct)


def _samples(situation: Situation, ageing: Ageing) -> list[tuple[date, float]]:
    """Of this grain, with their moisture."""
    samples = (entry for entry in situation.log if isinstance(entry, MoistureSample))
    dated = [(each.time.astimezone(situation.zone).date(), each.moisture_pct) for each in samples]
    return [each for each in dated if each[0] >= (ageing.filled_on or date.min)] or dated[-1:]


def _used_share(samples: list[tuple[date, float]], ageing: Ageing, model: LifeModel) -> float:
    """Each month goes by the wettest sample in force during it; those before the first sample, by that one."""
    share = 0.0
    for month, days in ageing.by_month.items():
        before = [pct for day, pct in samples if day < month][-1:]
        in_force = before + [pct for day, pct in samples if day.replace(day=1) == month]
        share += days / model.safe_warm_days(max([*(in_force or [samples[0][1]]), model.moisture_range_pct[0]]))
    return share


def _coming_c(situation: Situation, buried_c: Floats) -> Floats:
    """(day, row, column, layer): the forecast's days after today; or the last scan, if there are none."""
    forecast = situation.forecast
    ahead_c = forecast.sensors_c[max((situation.today - forecast.origin).days, 0) :] if forecast else buried_c[None][:0]
    return np.where(np.isnan(ahead_c), buried_c, ahead_c) if len(ahead_c) else buried_c[None]


def _coming_warm_days(situation: Situation, coming_c: Floats, shares: Floats) -> Floats:
    """Of the sensors with these shares, for each day ahead. Past `coming_c`, the closed pile follows the climate."""
    buried, depth_m = situation.buried, max(situation.facts.depth_m or USUAL_DEPTH_M, 2)
    top, first_day = buried & (buried.cumsum(-1) == 1), day_of_year(situation.today) + len(coming_c)

    def of_part(part: Flags, above_air_c: float, lag_days: float) -> Floats:
        counted = part & (shares > 0)
        if not (share := float(shares[counted].sum())):
            return np.zeros(len(coming_c) + 365 * YEARS_AHEAD)
        near_days = warm_days(coming_c[:, counted]) @ shares[counted]
        start_c = temperature_ageing_c(float(near_days[-1]) / share) - above_air_c
        later_c = situation.climate.followed_c(start_c, first_day, lag_days, YEARS_AHEAD) + above_air_c
        return np.append(near_days, share * warm_days(later_c))

    deep_days = depth_m / USUAL_DEPTH_M / (1 / WALL_DAYS + 1 / SURFACE_DAYS)
    return of_part(top, SUN_C, TOP_DAYS) + of_part(buried & ~top, SUN_C / 2, deep_days)


def _days_until(daily: Floats, warm_days_left: float) -> int:
    used = daily.cumsum()
    return int(np.searchsorted(used, warm_days_left) + max(warm_days_left - used[-1], 0) / daily[-365:].mean())


def _uncounted(ageing: Ageing) -> list[Reason]:
    is_whole = ageing.filled_on is not None and ageing.since <= ageing.filled_on + timedelta(days=7)
    return [] if is_whole else [Reason.of("life_from_first_reading", since=ageing.since.isoformat())]
