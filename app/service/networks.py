"""The loaded networks of one process. Importing this module imports torch."""

import logging
from datetime import date
from functools import lru_cache

from app.classifier.model import ModeClassifier, load_classifier
from app.errors import GranairError
from app.forecast.device import choose_device, scan_backend
from app.forecast.forecaster import Forecaster, load_forecaster
from app.service.depot import Depot
from app.store.model_versions import ModelVersion, active_version

MODELS_IN_MEMORY = 8

logger = logging.getLogger(__name__)


class Networks:
    def __init__(self, depot: Depot) -> None:
        self._depot = depot
        self.device = choose_device(depot.settings.device)
        self.scan_backend = scan_backend(self.device)
        self.problems: dict[str, str] = {}  # by model file: why it could not be used
        self._load_forecaster = lru_cache(MODELS_IN_MEMORY)(load_forecaster)
        self._load_classifier = lru_cache(1)(load_classifier)

    def load(self, version: ModelVersion | None) -> Forecaster:
        """None is the shipped forecaster."""
        return self._load_forecaster(self._depot.model_path(version), self.device)

    def forecaster(self, warehouse_id: str, day: date) -> Forecaster:
        """The one that serves the warehouse, or the shipped one if that is damaged or has seen later days."""
        version = self._serving(warehouse_id, day)
        if version:
            try:
                return self.load(version)
            except GranairError as error:
                self._report(version.name, error)
        return self.load(None)

    def classifier(self, day: date) -> ModeClassifier | None:
        """None if no classifier can be loaded; the rules then choose alone."""
        version = self._serving(None, day)
        for candidate in (version, None) if version else (None,):
            try:
                return self._load_classifier(self._depot.model_path(candidate), self.device)
            except GranairError as error:
                self._report(candidate.name if candidate else "shipped classifier", error)
        return None

    def load_all(self) -> list[str]:
        """The names of the models in use; those that cannot be loaded are entered in `problems`."""
        models = [self.load(None), *(self.forecaster(each, date.max) for each in self._depot.warehouses())]
        return list(dict.fromkeys(model.name for model in [*models, self.classifier(date.max)] if model))

    def _serving(self, warehouse_id: str | None, day: date) -> ModelVersion | None:
        with self._depot.store.read() as connection:
            version = active_version(connection, warehouse_id)
        return version if version and version.learned_until <= day else None

    def _report(self, name: str, error: GranairError) -> None:
        if name not in self.problems:
            logger.error("Model %s is not used: %s", name, error)
        self.problems[name] = str(error)
