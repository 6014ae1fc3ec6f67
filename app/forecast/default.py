"""The `default` preset as a forecaster: every sensor is forecast, and the blocks follow from the sensors."""

import numpy as np
import torch
from torch import Tensor

from app.forecast.base import Forecaster, Outlook
from app.forecast.cable_model import CableModel
from app.forecast.windows import Timeline
from app.grain.blocks import MEAN, block_states
from app.grain.daily import DailyHistory
from app.weights import Card


class DefaultForecaster(Forecaster):
    def __init__(self, model: CableModel, card: Card) -> None:
        self.model, self.card = model.eval(), card

    def weights(self) -> dict[str, Tensor]:
        return self.model.state_dict()

    def outlook(self, history: DailyHistory, leads: int) -> Outlook:
        timeline = Timeline.of(history)
        cables = np.arange(timeline.grain_c.shape[1])[None]
        with torch.inference_mode():
            rolled = self.model(
                timeline.windows(np.array([len(history) - 1]), cables, self.model.network.device), leads
            )
        sensors_c, half_band_c = (x[0, :, 1:].cpu().numpy().reshape(leads, *history.grid) for x in rolled)
        return Outlook(sensors_c, block_states(sensors_c), block_states(half_band_c)[..., MEAN])
