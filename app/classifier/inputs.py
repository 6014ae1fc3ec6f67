"""What the classifier is told, and the classes it answers with. NumPy only, so that the rules can import it."""

from dataclasses import dataclass

from app.grain.arrays import Floats

CLASSES = ("cooling", "anti_condensation", "dehumidification", "heat_dissipation", "conditioning", "none")


@dataclass(frozen=True)
class ModeInput:
    """One warehouse at one hour. None means unknown."""

    field_c: Floats  # (row, column, layer) on any grid, NaN where a sensor is not buried
    mean_c: float
    top_c: float
    coldest_c: float
    warmest_c: float
    spread_c: float
    surface_c: float
    headspace_c: float | None
    headspace_rh_pct: float | None
    air_c: float
    air_rh_pct: float
    air_dew_point_c: float
    grain_dew_points_c: tuple[float, ...]  # of air in equilibrium with the grain, wherever the rules compare the two
    warmest_dew_point_c: float
    raining: bool
    grain: str | None
    moisture_pct: float | None
    safe_moisture_pct: float
    target_moisture_pct: float | None
    target_c: float
    depth_m: float | None
    subtropical: bool
    running: tuple[str, ...]  # the modes that the fans are taken to be running in
