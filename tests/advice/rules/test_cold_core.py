import pytest

from app.advice.pile import Air, Pile
from app.advice.rules.permits import cold_core_guards
from app.advice.settings import AdviceSettings
from app.grain.facts import WarehouseFacts


# The humidity in which table B.1 of LS/T 1202-2002 has grain at 10 °C take up water until it is at safe moisture.
@pytest.mark.parametrize(
    ("grain", "table_rh_pct"),
    [("wheat", 58.0), ("corn", 67.3), ("paddy", 66.0), ("japonica_paddy", 72.2), ("soybean", 69.6)],
)
@pytest.mark.parametrize("moisture_pct", [None, 11])
def test_air_that_would_wet_a_core_past_safe_moisture_by_the_standards_table_is_refused(
    grain, table_rh_pct, moisture_pct
):
    pile = Pile(WarehouseFacts(grain=grain), moisture_pct, 20, (25, 10, 25), 10, 25, None)

    def refusals(rh_pct):
        return [guard.code for guard in cold_core_guards(pile, Air(9.99, rh_pct), AdviceSettings()) if not guard.met]

    assert (refusals(table_rh_pct + 0.5), refusals(table_rh_pct - 4)) == (["wetting_coldest"], [])
