"""The work of `tsplug forecast`."""

from dataclasses import dataclass
from os.path import isdir
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

import tsplug
from tsplug import checks
from tsplug.cli import console, data
from tsplug.cli.folders import forecast_folder
from tsplug.cli.options import Many, Reading, Totals, Uncertainty
from tsplug.cli.outputs import Outputs
from tsplug.contract.forecaster import Forecaster
from tsplug.data.factors import terms_of
from tsplug.data.series import checked
from tsplug.data.time.timeline import spell
from tsplug.data.xreg import horizon_of
from tsplug.errors import InputError
from tsplug.fitting import printing
from tsplug.fitting.fit import Fit, default_horizon
from tsplug.fitting.forecast import Forecast
from tsplug.spelling.model_text import parse_model

if TYPE_CHECKING:
    from tsplug.many import ManyFits, ManyForecasts


@dataclass(frozen=True)
class Request:
    horizon: int | None
    uncertainty: Uncertainty
    reading: Reading
    future: str | None
    many: Many
    totals: Totals
    outputs: Outputs

    def __post_init__(self) -> None:
        _ = self.uncertainty.options, self.uncertainty.probabilities  # a mistake in them should not wait for a fit
        if self.horizon is not None:
            checks.horizon(self.horizon)

    def fit(self, source: str | None, text: str) -> None:
        if source is None:
            raise InputError("DATA is missing. Name a file or a dataset, as in: tsplug forecast AirPassengers")
        model = parse_model(text)
        if isdir(source) and self.many.id:
            forecast_folder(self, model, source)
            return
        loaded = data.load(source, self.reading, self.many, [model], self.future)
        if isinstance(loaded, data.Several):
            self._forecast_many(model, loaded)
            return
        history, timeline = checked(loaded.y, loaded.xreg, self.reading.seasons)
        ahead = data.regressors_ahead(loaded, self.future, self.reading)
        h = self.horizon or horizon_of(ahead, history, timeline) or default_horizon(history)
        self._forecast(model.fit(loaded.y, loaded.xreg, self.reading.seasons, h), h, ahead)

    def reuse(self, path: Path, source: str | None, text: str | None, replace: bool, refit: bool) -> None:
        if text is not None or self.reading.frequency is not None:
            raise InputError("--load has its own model and seasons. Leave out --model and --frequency.")
        if self.totals.hierarchy:
            raise InputError("--load has the hierarchy that it was saved with, or none. Leave out --hierarchy.")
        fit = tsplug.load(path)
        if not isinstance(fit, Fit):
            if replace:
                raise InputError(f"--replace is for one series, and {path} holds many. Leave it out.")
            self._reuse_many(fit, source, refit)
            return
        if self.many.id or self.many.wide or self.many.absent:
            raise InputError(f"{path} holds one series. Leave out --id, --wide and --absent.")
        loaded = data.One(fit.y, list(terms_of(fit.history.xreg_names)))
        if source is not None:
            loaded = data.load_like(source, self.reading, fit)
            fit = fit.apply(loaded.y, loaded.xreg) if replace else _updated(fit, loaded, refit)
        ahead = data.regressors_ahead(loaded, self.future, self.reading)
        self._forecast(fit, self.horizon or horizon_of(ahead, fit.history, fit.timeline), ahead)

    def _forecast(self, fit: Fit, h: int | None, ahead: Any) -> None:
        self.outputs.refuse("failures", reason="is for many series. Leave it out, or pass --id or --wide.")
        forecast = fit.forecast(h, ahead, **self.uncertainty.options)
        console.notes(fit.notes)
        self.outputs.table(self._table_of_one(forecast, ahead), printing.estimates(fit))
        self.outputs.report(forecast)
        self.outputs.plot(lambda figure: forecast.plot(figure.subplots()))
        self.outputs.deliver(fit)

    def _table_of_one(self, forecast: Forecast, ahead: Any) -> pd.DataFrame:
        if self.uncertainty.total:
            total = forecast.total()
            return total.T.rename_axis("target").reset_index() if total.ndim > 1 else total.to_frame().T
        if self.uncertainty.paths is not None:
            few = forecast.fit.forecast(len(forecast), ahead, paths=self.uncertainty.paths, **self.uncertainty.options)
            return _named(few.paths().reset_index(), "path")
        table = forecast.to_frame()
        if probabilities := self.uncertainty.probabilities:
            table = table.join(_named(forecast.quantiles(probabilities), "quantile"))
        return table.reset_index()

    def _forecast_many(self, model: Forecaster, loaded: data.Several) -> None:
        future, roles = self._future_of_many(loaded.roles), loaded.roles | vars(self.totals)
        with console.failures_reported():
            if self.outputs.wants("save"):
                fits = tsplug.fit_many(model, loaded.frame, future=future, h=self.horizon, **roles)
                self._forecast_kept(fits, future)
            else:
                options = {"future": future, **self.uncertainty.options, **roles}
                self._deliver_many(tsplug.forecast_many(model, loaded.frame, self.horizon, **options), roles)

    def _reuse_many(self, fits: ManyFits, source: str | None, refit: bool) -> None:
        if (future := self._future_of_many(data.roles_of(fits))) is not None:
            future = data.with_ids_of(fits, future)
        with console.failures_reported():
            if source is not None:
                rows = data.load_many_like(source, self.reading, fits)
                fits = fits.update(rows, refit, future=future, absent=self.many.absent_as, **self.many.workers)
            self._forecast_kept(fits, future)

    def _future_of_many(self, roles: dict[str, Any]) -> pd.DataFrame | None:
        self.outputs.refuse("plot", reason="is for one series. Leave it out; --report shows many.")
        return None if self.future is None else data.future_of_many(roles, self.future, self.reading)

    def _forecast_kept(self, fits: ManyFits, future: pd.DataFrame | None) -> None:
        result = fits.forecast(self.horizon, future, **self.uncertainty.options, **self.many.workers)
        self._deliver_many(result, data.roles_of(fits), fits if len(fits) else None)

    def _deliver_many(self, result: ManyForecasts, roles: dict[str, Any], fits: ManyFits | None = None) -> None:
        console.notes(result.grouped_notes)
        if len(result.forecasts):
            self.outputs.table_of_many(self._table_of_many(result), roles.get("time", "time"))
            self.outputs.report(result)
        self.outputs.failures(result.failures)
        self.outputs.deliver(fits)

    def _table_of_many(self, result: ManyForecasts) -> pd.DataFrame:
        if self.uncertainty.total:
            return result.total()
        if self.uncertainty.paths is not None:
            return _named(result.simulate(self.uncertainty.paths, self.uncertainty.seed), "path")
        if probabilities := self.uncertainty.probabilities:
            return result.forecasts.join(_named(result.quantiles(probabilities)[list(probabilities)], "quantile"))
        return result.forecasts


def _named(table: pd.DataFrame, kind: str) -> pd.DataFrame:
    """Columns that are labelled by a number, as in path_0 and quantile_0.95."""
    return table.rename(columns=lambda name: name if isinstance(name, str) else f"{kind}_{name}")


def _updated(fit: Fit, loaded: data.One, refit: bool) -> Fit:
    """Says what became of the rows, since a file of another series would pass for a revision."""
    later = fit.update(*loaded.new_rows, refit)
    old, new = pd.DataFrame(fit.y), pd.DataFrame(later.y)
    revised = (old.notna() & (new.reindex(old.index) != old)).any(axis=1).sum()
    added = new.notna().any(axis=1).sum() - old.notna().any(axis=1).sum()
    console.note(
        f"The saved history gained {added:,} rows and had {revised:,} revised; it ends at {spell(new.index[-1])}."
        + " To forecast from DATA alone, pass --replace." * bool(revised or not added)
    )
    return later
