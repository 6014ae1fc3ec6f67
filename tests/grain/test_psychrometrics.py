import numpy as np
import psychrolib
import pytest

from app.grain import psychrometrics as psy


@pytest.mark.parametrize(("air_c", "rh_pct", "dew_c"), [(20, 60, 11.98), (30, 80, 26.20), (20, 100, 20.00)])
def test_air_dew_point(air_c, rh_pct, dew_c):
    assert psy.air_dew_point_c(air_c, rh_pct) == pytest.approx(dew_c, abs=0.006)


@pytest.mark.parametrize(
    ("grain", "moisture", "eah", "erh"), [("corn", 14, 11.625, 67.2), ("wheat", 12.5, 10.12, 58.5)]
)
def test_equilibrium_at_20_degrees(grain, moisture, eah, erh):
    assert psy.equilibrium_humidity_mmhg(grain, moisture, 20) == pytest.approx(eah, abs=0.001)
    assert psy.equilibrium_rh_pct(grain, moisture, 20) == pytest.approx(erh, abs=0.05)


def test_grain_dew_point():
    assert psy.grain_dew_point_c("corn", 14, 20) == pytest.approx(13.72, abs=0.006)


def test_air_agrees_with_psychrolib_above_freezing():
    psychrolib.SetUnitSystem(psychrolib.SI)
    for air_c in range(15, 41, 5):
        for rh_pct in (45, 70, 95):
            dew_c = psychrolib.GetTDewPointFromRelHum(air_c, rh_pct / 100)
            pressure_mmhg = psychrolib.GetVapPresFromRelHum(air_c, rh_pct / 100) / 133.322
            assert psy.air_dew_point_c(air_c, rh_pct) == pytest.approx(dew_c, abs=0.35)
            assert psy.vapour_pressure_mmhg(air_c, rh_pct) == pytest.approx(pressure_mmhg, rel=0.02)


@pytest.mark.parametrize("grain", psy.ISOTHERMS)
def test_wetter_or_warmer_grain_holds_more_vapour(grain):
    pressure = psy.equilibrium_humidity_mmhg(grain, np.linspace(9, 20, 12)[:, None], np.linspace(-10, 40, 11))
    assert (np.diff(pressure, axis=0) > 0).all()
    assert (np.diff(pressure, axis=1) > 0).all()


def test_unknown_stays_unknown():
    assert np.isnan(psy.air_dew_point_c(np.array([20, np.nan]), np.array([np.nan, 50]))).all()
    assert np.isnan(psy.equilibrium_rh_pct("wheat", np.nan, 20))
