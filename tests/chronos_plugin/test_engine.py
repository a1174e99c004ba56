"""The real library, on tiny networks with random weights, and on the smallest pretrained one if it can be had."""

import json
import os
import re
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import tsplug
from recordings import ROOT
from tsplug import InputError, PluginError
from tsplug.testing import check_forecaster

if reason := tsplug.model("chronos").unavailable():
    pytest.skip(reason, allow_module_level=True)

TINY = "amazon/chronos-bolt-tiny"
DECILES = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
AIR = tsplug.dataset("AirPassengers").astype(float)


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    import chronos
    import torch
    from chronos.chronos_bolt import ChronosBoltModelForForecasting

    torch.manual_seed(1)
    sizes = {"d_model": 16, "d_kv": 8, "d_ff": 16, "num_layers": 1, "num_heads": 2, "pad_token_id": 0}
    shared = {"context_length": 128, "input_patch_size": 8, "input_patch_stride": 8, "use_reg_token": True}
    kinds = {
        "ChronosBolt": (ChronosBoltModelForForecasting, {"prediction_length": 16}),
        "Chronos2": (chronos.Chronos2Model, {"output_patch_size": 8, "max_output_patches": 2, "use_arcsinh": True}),
    }
    made = {}
    for kind, (architecture, own) in kinds.items():
        settings = {
            "chronos_config": shared | own | {"quantiles": DECILES},
            "chronos_pipeline_class": f"{kind}Pipeline",
        }
        config = architecture.config_class(**sizes, **settings, decoder_start_token_id=0, initializer_factor=0.3)
        made[kind] = tmp_path_factory.mktemp(kind)
        architecture(config).save_pretrained(made[kind])
    return made


@pytest.fixture(scope="module")
def pretrained():
    try:
        return tsplug.model("chronos", model=TINY).fit(AIR[:-12])
    except PluginError as error:
        if "could not be downloaded" not in str(error):
            raise
        pytest.skip(str(error))


def library_quantiles(source, inputs, h, probabilities):
    import chronos

    pipeline = chronos.BaseChronosPipeline.from_pretrained(source)
    return pipeline.predict_quantiles([inputs], h, probabilities)[0][0].numpy()


def single(values):
    import torch

    return torch.tensor(np.asarray(values, np.float32))


def offline(code, **environment):
    environment = os.environ | {"HF_HUB_OFFLINE": "1", **environment}
    return subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True, check=False)


@pytest.mark.filterwarnings("ignore:We recommend keeping prediction length")
@pytest.mark.parametrize("h", [5, 40])
@pytest.mark.parametrize("kind", ["ChronosBolt", "Chronos2"])
def test_the_median_is_the_librarys(folders, kind, h):
    y = AIR.mask(np.arange(len(AIR)) % 13 == 0)
    found = tsplug.model("chronos", model=folders[kind]).fit(y).forecast(h).mean
    assert np.allclose(found, library_quantiles(folders[kind], single(y), h, [0.5]).ravel(), atol=0.05)


def test_columns_and_regressors_reach_chronos_2(folders):
    random = np.random.default_rng(1)
    y, xreg = pd.DataFrame(random.normal([0, 9], 1, (50, 2))), pd.DataFrame(random.random((56, 2)), columns=[*"ab"])
    found = tsplug.model("chronos", model=folders["Chronos2"]).fit(y, xreg[:50]).forecast(6, xreg[50:])
    past, ahead = ({name: part[name].to_numpy() for name in part} for part in (xreg[:50], xreg[50:]))
    inputs = {"target": y.to_numpy().T, "past_covariates": past, "future_covariates": ahead}
    assert np.allclose(found.mean, library_quantiles(folders["Chronos2"], inputs, 6, [0.5])[..., 0].T, atol=1e-4)
    assert found.total().notna().all(axis=None)


@pytest.mark.parametrize(("kind", "regressors"), [("ChronosBolt", 0), ("Chronos2", 0), ("Chronos2", 2)])
def test_an_origin_in_a_batch_sees_no_other_and_no_later_value(folders, kind, regressors):
    xreg = np.random.default_rng(2).random((len(AIR), regressors)) if regressors else None
    fit, origins = tsplug.model("chronos", model=folders[kind]).fit(AIR, xreg), [5, 30, 64, 135]
    together = fit.trained.predict_origins(fit.history, origins, 4).mean
    for found, origin in zip(together, origins, strict=True):
        alone = fit.trained.predict(fit.history.rows(0, origin), fit.history.future_from(origin, 4))
        assert np.allclose(found, alone.mean, atol=0.01)


def test_a_configuration_can_name_no_code_and_no_other_weights(folders, tmp_path):
    folder = shutil.copytree(folders["Chronos2"], tmp_path / "model")
    (folder / "custom.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    for name in ("adapter_model.bin", "adapter_config.json"):
        (folder / name).write_text("unreadable")
    pointers = {"auto_map": {"AutoConfig": "custom.Config"}, "transformers_weights": "adapter_model.bin"}
    settings = json.loads((folder / "config.json").read_text()) | pointers | {"attn_implementation": "absent"}
    (folder / "config.json").write_text(json.dumps(settings))
    found, plain = (tsplug.model("chronos", model=each).fit(AIR).forecast(3) for each in (folder, folders["Chronos2"]))
    assert found.mean.equals(plain.mean)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("name", ["config.json", "model.safetensors"])
def test_a_damaged_or_mismatched_file_is_refused(folders, tmp_path, name):
    folder = shutil.copytree(folders["Chronos2"], tmp_path / "model")
    for content in (b"{}", (folders["ChronosBolt"] / name).read_bytes()):
        (folder / name).write_bytes(content)
        with pytest.raises(PluginError, match="is no Chronos-2 or Chronos-Bolt model"):
            tsplug.model("chronos", model=folder).fit(AIR)


def test_an_unknown_device_is_named(folders):
    with pytest.raises(InputError, match="cannot use the device 'abacus'"):
        tsplug.model("chronos", model=folders["Chronos2"], device="abacus").fit(AIR)


def test_with_no_network_the_error_says_what_to_do(tmp_path):
    code = "import tsplug; tsplug.model('chronos').fit([1, 2, 3])"
    assert "hf download amazon/chronos-2 config.json" in offline(code, HF_HUB_CACHE=str(tmp_path)).stderr


def test_a_pretrained_model_gives_its_own_quantiles_and_beats_the_seasonal_naive(pretrained):
    forecast, actual = pretrained.forecast(12), AIR.to_numpy()[-12:]
    expected = library_quantiles(TINY, single(AIR[:-12]), 12, [0.1, 0.25, 0.5, 0.9])
    assert np.allclose(forecast.quantiles([0.1, 0.25, 0.5, 0.9]), expected, atol=0.01)
    assert np.abs(forecast.mean - actual).mean() < np.abs(AIR.to_numpy()[-24:-12] - actual).mean()


def test_a_saved_fit_loads_with_no_engine_and_forecasts_from_the_cache(pretrained, tmp_path):
    pretrained.save(path := tmp_path / "fit.tsplug")
    finished = offline(
        f"import sys, tsplug; fit = tsplug.load({str(path)!r}); str(fit)\n"
        "assert not {'torch', 'huggingface_hub'} & set(sys.modules)\n"
        "print(fit.forecast(3).mean.tolist())"
    )
    assert finished.returncode == 0, finished.stderr
    assert np.allclose(json.loads(finished.stdout), pretrained.forecast(3).mean)
    assert path.stat().st_size < 5000


def test_a_pretrained_model_conforms(pretrained):
    check_forecaster(tsplug.model("chronos", model=TINY, fitted=12))


def test_the_manuals_example_runs(pretrained):
    """Its block is marked `py`, which the manual's own tests leave alone, since it needs the weights."""
    [code] = re.findall(r"```py\n(.*?)```", (ROOT / "docs" / "chronos.md").read_text(encoding="utf-8"), re.S)
    exec(code, names := {})
    assert names["model"].model == TINY
