"""What crosses to R and back, as data and as source."""

import numpy as np
import pytest

import tsplug
from tsplug_r import Code, Matrix, RError, RWarning, Ts, call, r_call, seconds
from tsplug_r.source import literal

AWKWARD_TEXT = ['"); stop("ran', "back\\slash", "two\nlines", "`tick`", "é 日本 🙂", "%s {0} $x", ""]
AWKWARD_NUMBERS = np.array([0.1 + 0.2, 5e-324, 1.7976931348623157e308, -0.0, np.inf, -np.inf, np.nan])


def test_a_call_is_spelt_as_an_r_user_would():
    spelt = r_call("Arima", Code("y"), order=(0, 1, 1), include_drift=True, fixed=[np.nan, 0.5], method="ML", xreg=None)
    assert spelt == 'Arima(y, order = c(0, 1, 1), include.drift = TRUE, fixed = c(NA, 0.5), method = "ML")'


def test_long_data_is_wrapped_for_rs_console():
    assert max(map(len, literal(np.random.default_rng(0).normal(size=5000) * 1e-7).splitlines())) <= 102


def test_an_object_is_not_written_into_source():
    with pytest.raises(tsplug.InputError, match="R cannot take the value"):
        r_call("f", object())


@pytest.mark.live_r
class TestInR:
    def test_a_series_arrives_as_an_object_whose_methods_apply(self):
        assert call("function(y) length(y + stats::lag(y, -1))", y=Ts([1, 2, 3], 4)).tolist() == [2]

    def test_the_ocsb_test_sees_the_season(self):
        y = np.log(tsplug.dataset("UKgas"))
        assert call("function(y) forecast::nsdiffs(y, test = 'ocsb')", y=Ts(y.to_numpy().cumsum(), 4)).tolist() == [1]

    def test_numbers_cross_at_full_precision(self):
        assert call("identity", x=AWKWARD_NUMBERS).tobytes() == AWKWARD_NUMBERS.tobytes()

    def test_a_gap_is_rs_na_and_each_kind_of_na_is_a_gap(self):
        assert call("function(x) identical(x, c(1, NA))", x=[1, np.nan])
        found = call("function() list(c(1L, NA), c(TRUE, NA), c(1, NA), c('a', NA))")
        np.testing.assert_array_equal(found[:3], [[1, np.nan]] * 3)
        assert found[3] == ["a", None]

    def test_a_series_keeps_its_start_and_frequency(self):
        y = tsplug.dataset("AirPassengers")
        assert call("function(y) isTRUE(all.equal(y, AirPassengers))", y=Ts(y, 12, 1949))

    def test_a_matrix_keeps_its_layout_and_names(self):
        values = np.arange(6.0).reshape(3, 2)
        assert call("function(x) x[, 'b']", x=Matrix(values, ["a", "b"])).tolist() == [1, 3, 5]
        np.testing.assert_array_equal(call("t", x=values), values.T)

    def test_names_become_keys_unless_that_would_lose_a_value(self):
        assert call("function() c(a = 1, b = 2)") == {"a": 1, "b": 2}
        assert call("function() c(a = 1, a = 2)").tolist() == [1, 2]

    def test_a_factor_arrives_as_its_labels(self):
        assert call("function() factor(c('20', NA, '10'))") == ["20", None, "10"]

    def test_text_stays_text_as_data_and_as_source(self):
        assert call("identity", x=AWKWARD_TEXT) == AWKWARD_TEXT
        assert call(f"function() {literal(AWKWARD_TEXT)}") == AWKWARD_TEXT

    def test_numbers_in_source_are_read_back(self):
        np.testing.assert_allclose(call(f"function() {literal(AWKWARD_NUMBERS)}"), AWKWARD_NUMBERS, rtol=3e-16)

    @pytest.mark.parametrize(("value", "cause"), [("a\0b", "NUL"), (object(), "R takes numbers")])
    def test_what_r_cannot_hold_is_refused(self, value, cause):
        with pytest.raises(tsplug.InputError, match=cause):
            call("identity", x=value)

    def test_bytes_that_are_not_text_leave_r_running(self):
        before = call("Sys.getpid")
        with pytest.raises(RError, match="cannot be converted"):
            call("function() rawToChar(as.raw(255))")
        assert call("Sys.getpid") == before

    def test_errors_warnings_and_printing_reach_python(self, capsys):
        with pytest.raises(RError, match="R stopped with: no good"):
            call("function() stop('no good')")
        with pytest.warns(RWarning, match="take care"):
            assert call("function() { warning('take care'); cat('said'); 2 }") == 2
        assert capsys.readouterr().out == "said"

    def test_a_missing_package_is_named(self):
        with pytest.raises(
            tsplug.PluginError, match=r"no package called .notThere.\. To add it, run: tsplug r install notThere"
        ):
            call("function() notThere::f()")

    def test_r_cannot_reach_the_pipes(self):
        assert call("function() { system('echo noise'); length(readLines('stdin')) }") == 0

    def test_seconds_are_counted_inside_r(self):
        assert seconds("function(wait) Sys.sleep(wait)", wait=0.05) >= 0.05
