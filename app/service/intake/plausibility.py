"""Whether what was read can be what it claims to be. Imports and `granair doctor` make the same checks."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

import numpy as np

from app.errors import InputError
from app.grain.arrays import Floats, Integers
from app.grain.clock import to_datetime, to_local
from app.grain.quality.scans import CheckedScans, Verdict, check_air, check_scans
from app.grain.readings import AirReadings
from app.service.depot import Depot
from app.service.intake.unit_check import unit_findings
from app.sources.collector import Delivery
from app.sources.notes import summed_up
from app.sources.settings import ReadOptions
from app.store.readings.layout import on_one_grid
from app.wording.messages import Joined, Message, Term

SAMPLED = 200  # of the newest readings
SAMPLE = timedelta(days=30)
CLOCK_TOLERANCE = timedelta(minutes=30)
WARMEST_HOUR = 14.5
WARMEST_HOUR_TOLERANCE = 4.5  # Xinjiang keeps Beijing time, three hours ahead of its sun


def check_import(depot: Depot, deliveries: dict[str, Delivery], options: ReadOptions) -> list[Message]:
    """Notes on what looks wrong; raises InputError for a wrong unit. Call it before anything is stored."""
    refusals, notes = _check(depot, deliveries, options)
    if refusals:
        raise InputError(Message("wrong_unit", "{doubts}. Nothing was stored", doubts=Joined(refusals[:3], "; ")))
    return notes


def check_source(depot: Depot, deliveries: dict[str, Delivery], options: ReadOptions) -> list[Message]:
    """Warnings. A source's rows are stored whatever their unit, and the advice then withholds."""
    refusals, notes = _check(depot, deliveries, options)
    return refusals + notes


def newest_scans(delivery: Delivery) -> CheckedScans:
    """Of a delivery that has scans."""
    since = np.sort(np.concatenate([group.times for group in delivery.scans]))[-SAMPLED:][0]
    groups = [group.select(group.times >= since) for group in delivery.scans if group.times[-1] >= since]
    return check_scans(on_one_grid(groups, since))


def layer_means_c(scans: CheckedScans) -> tuple[Integers, Floats]:
    """(scan, layer): the number of good values, and their mean."""
    counts = np.isfinite(scans.temperatures_c).sum((1, 2))
    return counts, np.nansum(scans.temperatures_c, (1, 2)) / np.where(counts > 0, counts, np.nan)


def _check(depot: Depot, deliveries: dict[str, Delivery], options: ReadOptions) -> tuple[list[Message], list[Message]]:
    """What cannot be true, and what is unlikely."""
    refusals: list[Message] = []
    remarks: list[Message] = []
    upside_down = []
    for name, delivery in deliveries.items():
        scans, air = newest_scans(delivery) if delivery.scans else None, _newest_air(delivery)
        findings = unit_findings(depot, name, scans, air, options, delivery.grain_unit)
        remarks += [text.at(name) for text in (delivery.placing.remarks if delivery.placing else ())]
        refusals += [text.at(name) for text, certain in findings if certain]
        remarks += [text.at(name) for text, certain in findings if not certain]
        if not findings:
            remarks += [text.at(name) for text in _mostly_rejected(scans, air)]
            upside_down += [name] if scans and _is_upside_down(scans, check_air(air)) else []
    notes = summed_up(remarks)
    if upside_down:
        notes.append(
            Message(
                "layers_upside_down",
                "the layers may be upside down in {warehouses}: "
                "the bottom layer follows the air more than the top one. If so, {remedy}",
                warehouses=Joined(upside_down[:10]),
                remedy=_set(options, "layers_from", "bottom" if options.layers_from == "top" else "top")
                or Message("top_layer_first", "send the top layer first"),
            )
        )
    if sign := _sign_of_wrong_zone(depot, list(deliveries.values())):
        remedy = _set(options, "zone", "NAME") or Message("write_offset", "write each time with its offset from UTC")
        notes.append(
            Message("other_zone", "the clock may be in another zone: {sign}. If so, {remedy}", sign=sign, remedy=remedy)
        )
    return refusals, notes


def _set(options: ReadOptions, name: str, value: str) -> Message | None:
    return Message("set_option", "set {option}", option=options.hint(name, value)) if options.offers(name) else None


def _newest_air(delivery: Delivery) -> AirReadings:
    air = delivery.air
    return air.select(air.times >= air.times[-1] - np.timedelta64(SAMPLE)) if len(air) else air


def _mostly_rejected(scans: CheckedScans | None, air: AirReadings) -> Iterator[Message]:
    checked = check_air(air)
    names = {"inside_c": Term("inside temperatures"), "outside_c": Term("outside temperatures")}
    names |= {"inside_rh_pct": Term("inside humidities"), "outside_rh_pct": Term("outside humidities")}
    counts = {text: [np.isfinite(getattr(each, name)).sum() for each in (air, checked)] for name, text in names.items()}
    if scans:
        reported = ~np.isin(scans.verdicts, (Verdict.MISSING, Verdict.NOT_FITTED))
        counts[Term("grain temperatures")] = [reported.sum(), (scans.verdicts == Verdict.GOOD).sum()]
    for what, (given, good) in counts.items():
        if good < given / 2:
            yield Message(
                "mostly_rejected",
                "{share:.0%} of the newest {what} cannot be true and will not be used",
                share=1 - good / given,
                what=what,
            )


def _is_upside_down(scans: CheckedScans, air: AirReadings) -> bool:
    """The top of a pile moves with the weather more than the bottom. Failing that, the top is nearer the air."""
    counts, means_c = layer_means_c(scans)
    means_c = means_c[(counts >= np.maximum(counts.max(0) / 2, 1)).all(1)]
    if not len(means_c) or means_c.shape[1] < 2:
        return False
    if len(means_c) >= 5:
        top_c, bottom_c = np.abs(np.diff(means_c[:, [0, -1]], axis=0)).mean(0)
        if max(top_c, bottom_c) > max(2 * min(top_c, bottom_c), 0.03):
            return bool(bottom_c > top_c)
    air_c = air.inside_c if np.isfinite(air.inside_c).any() else air.outside_c
    if not np.isfinite(air_c).any():
        return False
    top_c, bottom_c = np.abs(means_c[:, [0, -1]].mean(0) - np.nanmean(air_c))
    return bool(top_c > 2 * bottom_c + 3)


def _sign_of_wrong_zone(depot: Depot, deliveries: list[Delivery]) -> Message | None:
    ends = [series.times[-1] for delivery in deliveries for series in (*delivery.scans, delivery.air) if len(series)]
    if ends and (ahead := to_datetime(max(ends)) - datetime.now(UTC)) > CLOCK_TOLERANCE:
        return Message(
            "newest_in_future",
            "the newest reading lies {hours:.1f} hours in the future",
            hours=ahead / timedelta(hours=1),
        )
    air = check_air(max(map(_newest_air, deliveries), key=len, default=AirReadings.empty()))
    air = air.select(np.isfinite(air.outside_c))
    local = to_local(air.times, depot.zone)
    hours = (local - local.astype("datetime64[D]")) / np.timedelta64(1, "h")
    if len(air) < 12 or len(np.unique(hours // 6)) < 4 or local[-1] - local[0] < np.timedelta64(47, "h"):
        return None
    angle, days = hours * np.pi / 12, (local - local[0]) / np.timedelta64(1, "D")
    terms = np.column_stack([np.cos(angle), np.sin(angle), np.ones(len(air)), days])
    cosine, sine = np.linalg.lstsq(terms, air.outside_c)[0][:2]
    warmest = np.arctan2(sine, cosine) * 12 / np.pi % 24
    if np.hypot(cosine, sine) > 1 and abs((warmest - WARMEST_HOUR + 12) % 24 - 12) > WARMEST_HOUR_TOLERANCE:
        return Message(
            "warmest_hour", "the outside air is warmest at about {hour:02}:00 depot time", hour=round(warmest) % 24
        )
    return None
