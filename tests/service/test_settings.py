import re
from pathlib import Path

import pytest

from app.errors import InputError
from app.service.settings import Settings, load_settings


def test_no_settings_mean_sqlite_loopback_and_nothing_leaving_the_depot():
    settings = load_settings()
    assert settings.store_url == f"sqlite:///{Path('granair-data/granair.db').resolve()}"
    assert (settings.host, settings.zone.key, settings.open_meteo) == ("127.0.0.1", "Asia/Shanghai", None)


def test_variables_win_and_fill_in_a_source_password(monkeypatch):
    text = 'port = 1\n[sources.Grain]\nuser = "u"\ndatabase = "d"\ntable = "t"\n'
    Path("granair.toml").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    monkeypatch.setenv("GRANAIR_PORT", "2")
    monkeypatch.setenv("GRANAIR_SOURCES__GRAIN__PASSWORD", "12345")
    settings = load_settings()
    (source,) = settings.sources.values()
    assert (settings.port, source.password.get_secret_value()) == (2, "12345")


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("prot = 1", "prot: unknown key"),
        ("_env_file = 'x'", "_env_file: unknown key"),
        ("[advice]\nmax_rh = 1", "advice.max_rh: unknown key"),
        ("zone = 'Beijing'", "zone"),
        ("[vdi]\nwarming_weight = 0.9", "add up to 1"),
        ("\nport = = 1", "line 2"),
        ("[sources.a]\npassword = 'hunter2'", "sources.a.user"),
    ],
)
def test_a_bad_setting_is_named(text, named):
    Path("granair.toml").write_text(text)
    with pytest.raises(InputError, match=re.escape(named)) as raised:
        load_settings()
    assert "granair.toml" in str(raised.value)
    assert "hunter2" not in str(raised.value)


def test_an_unknown_variable_is_named(monkeypatch):
    monkeypatch.setenv("GRANAIR_DATABASE", "x")
    with pytest.raises(InputError, match="GRANAIR_DATABASE "):
        load_settings()


def test_init_writes_the_defaults_and_every_line_can_be_switched_on(granair):
    granair("init")
    assert load_settings() == Settings()
    assert "already there" in granair("init", fails=True)
    path = Path("granair.toml")
    path.write_text(re.sub(r"^# (\[|\w+ = )", r"\1", path.read_text("utf-8"), flags=re.MULTILINE), "utf-8")
    settings = load_settings()
    assert (settings.vdi, settings.advice, list(settings.sources)) == (Settings().vdi, Settings().advice, ["grain"])
