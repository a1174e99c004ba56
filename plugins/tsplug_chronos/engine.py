"""The network itself, on the chronos-forecasting package. PyTorch is imported on first use."""

import json
import threading
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from tsplug import Array, InputError, PluginError
from tsplug_chronos.checkpoints import CONFIG, WEIGHTS, Checkpoint

BOLT, CHRONOS_2 = "ChronosBoltPipeline", "Chronos2Pipeline"

# Other settings of a configuration can make transformers fetch kernels and run them, or unpickle a file.
SHAPE_SETTINGS = {
    *("chronos_config", "d_ff", "d_kv", "d_model", "num_heads", "num_layers", "num_decoder_layers", "vocab_size"),
    *("feed_forward_proj", "layer_norm_epsilon", "rope_theta", "decoder_start_token_id", "pad_token_id"),
    *("relative_attention_max_distance", "relative_attention_num_buckets"),
}

_LOADING = threading.Lock()  # so that threads share one copy


@dataclass(frozen=True, eq=False)
class Network:
    pipeline: Any
    probabilities: Array  # of the quantiles that it was trained on, increasing
    context: int  # the most rows that it reads
    is_bolt: bool

    def quantiles(self, values: Array, xreg: Array, h: int) -> Array:
        """(histories, quantiles, h, columns), from (histories, time, columns) and (histories, time + h, regressors)."""
        import torch

        if self.is_bolt:
            return self.pipeline.predict(torch.tensor(values[..., 0], dtype=torch.float32), h).numpy()[..., None]
        inputs: Any = np.ascontiguousarray(values.transpose(0, 2, 1), np.float32)
        if xreg.shape[2]:
            inputs = [
                {"target": target, "past_covariates": _by_column(own[:-h]), "future_covariates": _by_column(own[-h:])}
                for target, own in zip(inputs, xreg, strict=True)
            ]
        return torch.stack(self.pipeline.predict(inputs, h, cross_learning=False)).numpy().transpose(0, 2, 3, 1)


def network(checkpoint: Checkpoint, device: str | None) -> Network:
    with _LOADING:
        return _network(checkpoint, device)


@lru_cache(maxsize=4)
def _network(checkpoint: Checkpoint, device: str | None) -> Network:
    import torch

    folder = checkpoint.folder()
    try:
        pipeline = _pipeline(folder)
    except Exception as error:
        raise PluginError(f"{checkpoint.source} is no Chronos-2 or Chronos-Bolt model: {error}") from error
    try:
        pipeline.model.to(device or torch.accelerator.current_accelerator(check_available=True) or "cpu")
    except (AssertionError, RuntimeError) as error:
        raise InputError(f"PyTorch cannot use the device {device!r}: {error}. Try device='cpu'.") from error
    is_bolt = type(pipeline).__name__ == BOLT
    return Network(pipeline, np.array(pipeline.quantiles, float), pipeline.model_context_length, is_bolt)


def _pipeline(folder: Path) -> Any:
    """transformers is handed the sizes, never the folder, so that it follows no pointer in there."""
    import chronos
    import torch
    from chronos.chronos_bolt import ChronosBoltModelForForecasting
    from safetensors.torch import load_model

    settings = json.loads((folder / CONFIG).read_bytes())
    architectures = {BOLT: ChronosBoltModelForForecasting, CHRONOS_2: chronos.Chronos2Model}
    if (kind := settings.get("chronos_pipeline_class")) not in architectures:
        raise ValueError(f"its chronos_pipeline_class is {kind!r}.")
    config = architectures[kind].config_class(**{name: settings[name] for name in SHAPE_SETTINGS & set(settings)})
    with torch.random.fork_rng(devices=[]):  # the first weights are random, and the user may have set a seed
        model = architectures[kind](config).float().eval()
    load_model(model, folder / WEIGHTS)
    return getattr(chronos, kind)(model)


def _by_column(table: Array) -> dict[str, Array]:
    return {str(place): column for place, column in enumerate(table.T)}
