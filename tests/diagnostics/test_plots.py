import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import tsplug
from tsplug import InputError, diagnostics, plots

AIR = tsplug.dataset("AirPassengers")


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def spikes(ax):
    return {int(lag): height for _, (lag, height) in ax.collections[0].get_segments()}


def test_the_spikes_are_the_correlations_over_two_cycles():
    above, below = plots.correlogram(AIR).axes
    assert spikes(above) == diagnostics.acf(AIR, 24).iloc[1:].to_dict()
    assert spikes(below) == diagnostics.pacf(AIR, 24).to_dict()
    assert above.patches[0].get_extents().transformed(above.transData.inverted()).y1 == pytest.approx(1.96 / 12, 1e-3)
    assert spikes(plots.ccf_plot(AIR, AIR.diff(), 3)) == diagnostics.ccf(AIR, AIR.diff(), 3).to_dict()


def test_a_lag_plot_has_a_panel_for_each_lag():
    panels = plots.lag_plot(AIR, [1, 2, 3, 6, 12]).axes
    assert panels[-1].get_title() == "lag 12: r = 0.99"
    assert_allclose(panels[-1].lines[0].get_data(), [AIR.iloc[:-12], AIR.iloc[12:]])
    assert [bool(ax.get_xticklabels()) for ax in panels] == [False, True, True, True, True]


def test_a_decomposition_is_drawn_part_by_part():
    parts = diagnostics.stl(AIR)
    drawn = {ax.get_ylabel(): ax.lines[0].get_ydata().tolist() for ax in parts.plot().axes}
    assert drawn == parts.to_frame().to_dict("list")


def test_the_residual_panel_counts_the_fits_terms():
    fit = tsplug.model("statsmodels.autoreg", order=2).fit(AIR)
    series, *_ = plots.residual_panel(fit).axes
    assert_allclose(series.lines[0].get_ydata(), fit.residuals)
    assert "df = 22" in series.get_title()


def test_the_residual_panel_of_one_target_among_several():
    fit = tsplug.model("statsmodels.var", order=1).fit(tsplug.dataset("Seatbelts")[["front", "rear"]])
    figure = plots.residual_panel(fit, "rear")
    assert figure.get_suptitle() == "Residuals from VAR(1): rear"
    assert_allclose(figure.axes[0].lines[0].get_ydata(), fit.residuals["rear"])
    with pytest.raises(InputError, match="Did you mean 'rear'"):
        plots.residual_panel(fit, "raer")


def test_the_residual_panel_of_an_exact_fit_says_so():
    assert "constant" in plots.residual_panel(tsplug.model("naive").fit(np.ones(20))).axes[0].get_title()


def test_several_seasons_have_a_panel_each():
    panels = diagnostics.mstl(AIR, frequency=(4, 12)).plot().axes
    assert [ax.get_ylabel() for ax in panels] == ["observed", "trend", "seasonal_4", "seasonal_12", "remainder"]


def test_season_plots_put_each_value_under_its_season():
    ax = plots.season_plot(AIR.iloc[2:])
    assert [label.get_text() for label in ax.get_xticklabels()][:3] == ["Jan", "Feb", "Mar"]
    assert_allclose(ax.collections[0].get_segments()[0], np.column_stack([range(2, 12), AIR.iloc[2:12]]))
    days = pd.Series(np.arange(30.0), pd.date_range("2024-01-03", periods=30))  # from a Wednesday
    ax = plots.subseries_plot(days)
    assert ax.get_xticklabels()[2].get_text() == "Wed"
    assert_allclose(ax.lines[2].get_ydata(), [0, 7, 14, 21, 28])
    assert ax.collections[0].get_segments()[2][0, 1] == 14
    with pytest.raises(InputError, match="needs a season"):
        plots.season_plot(AIR.to_numpy())


def test_fitted_values_are_cut_to_the_last_rows():
    ax = tsplug.model("naive").fit(AIR).plot(history=3)
    assert ax.lines[1].get_ydata().tolist() == AIR.iloc[-4:-1].tolist()
    assert ax.get_title().endswith("over the last 3 steps")
