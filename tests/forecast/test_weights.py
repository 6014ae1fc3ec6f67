import json

import pytest
import torch

from app import weights
from app.errors import GranairError, InputError, NotFoundError
from app.weights import load_weights, save_weights

STATE = {"layer.weight": torch.arange(600.0).reshape(20, 30).T, "count": torch.tensor(3)}


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "new" / "model.safetensors"
    save_weights(path, "forecaster", STATE, {"seed": 7})
    return path


def test_weights_come_back_with_their_card(path):
    state, card = load_weights(path, "forecaster")
    torch.testing.assert_close(state, STATE)
    assert card == json.loads(path.with_suffix(".json").read_text())["card"] == {"seed": 7}
    assert sorted(file.name for file in path.parent.iterdir()) == ["model.json", "model.safetensors"]


@pytest.mark.parametrize(
    "spoil", [lambda data: b"", lambda data: data[:-9], lambda data: data[:-9] + b"\x55" + data[-8:], bytes.upper]
)
def test_a_damaged_file_is_named(path, spoil):
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(InputError, match=r"model\.safetensors is damaged"):
        load_weights(path, "forecaster")


def test_another_kind_or_format_or_no_file_is_refused(path, monkeypatch):
    with pytest.raises(InputError, match="holds a forecaster, not a classifier"):
        load_weights(path, "classifier")
    with pytest.raises(NotFoundError):
        load_weights(path.with_name("other.safetensors"), "forecaster")
    monkeypatch.setattr(weights, "FORMAT_VERSION", 2)
    with pytest.raises(InputError, match="model format 1"):
        load_weights(path, "forecaster")


def test_an_unwritable_place_is_named(path):
    with pytest.raises(GranairError, match="cannot write"):
        save_weights(path / "below.safetensors", "forecaster", STATE, {})
