"""Network weights on disk: a safetensors file that carries its card, with a copy of the card beside it as JSON."""

import hashlib
import json
import os
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any
from uuid import uuid4

import safetensors.torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from app.errors import GranairError, InputError, NotFoundError

FORMAT_VERSION = 1

Card = dict[str, Any]  # config, training command, seed, scores: anything JSON can hold


def shipped_path(name: str) -> Path:
    """Where the shipped model `name` ("forecaster", "classifier") is installed."""
    return Path(str(files("app.models_store") / f"{name}.safetensors"))


def weights_digest(state: Mapping[str, Tensor]) -> str:
    """SHA-256 of the tensors' names and values."""
    digest = hashlib.sha256()
    for name in sorted(state):
        digest.update(name.encode() + state[name].detach().cpu().numpy().tobytes())
    return digest.hexdigest()


def save_weights(path: Path, kind: str, state: Mapping[str, Tensor], card: Card) -> None:
    """A crash leaves the old model or the new one: only the safetensors file is ever read back."""
    tensors = {name: tensor.detach().cpu().contiguous() for name, tensor in state.items()}
    header = {"kind": kind, "format_version": FORMAT_VERSION, "sha256": weights_digest(tensors), "card": card}
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        _replace(path.with_suffix(".json"), (json.dumps(header, indent=2) + "\n").encode())
        _replace(path, safetensors.torch.save(tensors, {"granair": json.dumps(header)}))
    except OSError as error:
        raise GranairError(f"cannot write {path}: {error.strerror}") from error


def load_weights(path: Path, kind: str) -> tuple[dict[str, Tensor], Card]:
    """The tensors, on the CPU, and the card that `save_weights` was given."""
    if not path.is_file():
        raise NotFoundError(f"there is no model file {path}")
    damaged = f"{path} is damaged or is not a Granair model; restore it or train the {kind} again"
    try:
        with safe_open(path, "pt") as file:
            header = json.loads(file.metadata()["granair"])
            state = file.get_tensors()
        if header["format_version"] != FORMAT_VERSION:
            raise InputError(f"{path} has model format {header['format_version']}; this Granair reads {FORMAT_VERSION}")
        if header["kind"] != kind:
            raise InputError(f"{path} holds a {header['kind']}, not a {kind}")
        if header["sha256"] != weights_digest(state):
            raise InputError(damaged)
        return state, header["card"]
    except (SafetensorError, OSError, KeyError, TypeError, ValueError) as error:
        raise InputError(damaged) from error


def _replace(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{path.name}.{uuid4().hex}")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
