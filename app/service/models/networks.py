"""The loaded networks of one process, and the device that they run on. Importing this module imports torch."""

import logging
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date
from functools import lru_cache, partial
from pathlib import Path
from pickle import UnpicklingError
from typing import TypeVar

import torch

from app.classifier.model import ModeClassifier, load_classifier
from app.errors import GranairError
from app.forecast.device import choose_device, scan_backend
from app.forecast.forecaster import Forecaster, load_forecaster
from app.service.depot import Depot
from app.service.failures import for_each
from app.store.operations.model_versions import ModelVersion, active_version

MODELS_IN_MEMORY = 8

Model = TypeVar("Model", Forecaster, ModeClassifier)
logger = logging.getLogger(__name__)


class Networks:
    def __init__(self, depot: Depot) -> None:
        self._depot = depot
        self._load_forecaster = lru_cache(MODELS_IN_MEMORY)(partial(_load_finite, load_forecaster))
        self._load_classifier = lru_cache(1)(partial(_load_finite, load_classifier))
        self.problems: dict[str, str] = {}  # by model: why it could not be loaded
        self._served: dict[str | None, str | None] = {}
        self.shipped_names: set[str] = set()
        self.device_problem: str | None = None
        self.device_lost = False  # the one that the settings insist on
        self.device = choose_device(depot.settings.device)
        if self.device.type == "cuda" and self.scan_backend != "mamba-ssm":
            self._leave_gpu("mamba-ssm's kernel is absent, or does not agree with the reference")
        elif self.device.type == "cpu" and depot.settings.device == "auto" and torch.cuda.is_available():
            self._leave_gpu("the card is there, but does not work or is out of memory")

    @property
    def scan_backend(self) -> str:
        return scan_backend(self.device)

    def for_each(self, warehouse_ids: Iterable[str], work: Callable[[str], object]) -> dict[str, str]:
        """The failures by warehouse. Work that the GPU fails at is done again on the CPU, like all that follows."""

        def on_any_device(warehouse_id: str) -> None:
            try:
                work(warehouse_id)
            except (EOFError, UnpicklingError):  # Numba does not sync its cache, so a power cut can tear it
                import numba

                logger.error("The cache of compiled kernels is damaged, so they are compiled again")
                for path in Path(numba.config.CACHE_DIR).glob("*/scan_kernels.*.nb[ic]"):  # type: ignore[attr-defined]
                    path.unlink(missing_ok=True)
                work(warehouse_id)
            except RuntimeError as error:  # torch's errors, running out of memory among them
                if self.device.type == "cpu":
                    raise
                self._redo_on_cpu(partial(work, warehouse_id), str(error).partition("\n")[0])

        return for_each(warehouse_ids, on_any_device)

    def load(self, version: ModelVersion | None) -> Forecaster:
        """None is the shipped forecaster."""
        return self._load(self._load_forecaster, version, "shipped forecaster")

    def forecaster(self, warehouse_id: str, day: date) -> Forecaster:
        """The one that serves the warehouse, or the shipped one if that is damaged or has seen later days."""
        if version := self._serving(warehouse_id, day):
            with suppress(GranairError):
                return self.load(version)
        return self.load(None)

    def classifier(self, day: date) -> ModeClassifier | None:
        """None if no classifier can be loaded; the rules then choose alone."""
        version = self._serving(None, day)
        for candidate in (version, None) if version else (None,):
            with suppress(GranairError):
                return self._load(self._load_classifier, candidate, "shipped classifier")
        return None

    def load_all(self) -> list[str]:
        """The names of the models in use; those that cannot be loaded are entered in `problems`."""
        models = [self.load(None), *(self.forecaster(each, date.max) for each in self._depot.warehouses())]
        return list(dict.fromkeys(model.name for model in [*models, self.classifier(date.max)] if model))

    def _serving(self, warehouse_id: str | None, day: date) -> ModelVersion | None:
        with self._depot.store.read() as connection:
            version = active_version(connection, warehouse_id)
        replaced = self._served.get(warehouse_id)
        if replaced and replaced != (version and version.name):  # a damaged model that no longer serves is no problem
            self.problems.pop(replaced, None)
        self._served[warehouse_id] = version.name if version else None
        return version if version and version.learned_until <= day else None

    def _load(self, load: Callable[..., Model], version: ModelVersion | None, shipped: str) -> Model:
        name = version.name if version else shipped
        try:
            model = load(self._depot.model_path(version), self.device)
        except GranairError as error:
            if name not in self.problems:
                logger.error("The model %s is not used: %s", name, error)
            self.problems[name] = str(error)
            raise
        self.problems.pop(name, None)
        if version is None:
            self.shipped_names.add(model.name)
        return model

    def _redo_on_cpu(self, work: Callable[[], object], cause: str) -> None:
        gpu, setting = self.device, self._depot.settings.device
        if setting == "auto":
            self._move_to(torch.device("cpu"))
            try:
                work()
            except Exception:  # so the card has not been shown to be at fault
                self._move_to(gpu)
                raise
        else:
            try:
                choose_device(setting)
            except GranairError:
                self.device_lost = True
        self._leave_gpu(cause)

    def _leave_gpu(self, cause: str) -> None:
        if self._depot.settings.device != "auto":
            raise GranairError(f"device {self._depot.settings.device!r} cannot be used: {cause}")
        logger.error("The GPU cannot be used, so the networks carry on on the CPU: %s", cause)
        self.device_problem = cause
        self._move_to(torch.device("cpu"))

    def _move_to(self, device: torch.device) -> None:
        self.device = device
        self._load_forecaster.cache_clear()
        self._load_classifier.cache_clear()


def _load_finite(load: Callable[[Path | None, torch.device], Model], path: Path | None, device: torch.device) -> Model:
    """Training that went astray saves a file whose checksum is right."""
    model = load(path, device)
    weights = model.weights() if isinstance(model, Forecaster) else model.network.state_dict()
    if not all(tensor.isfinite().all() for tensor in weights.values()):
        raise GranairError(f"{path or model.name} holds weights that are not numbers; train it again or roll back")
    return model
