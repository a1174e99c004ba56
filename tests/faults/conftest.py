import pytest

NEED_R = (
    "test_no_verdict_is_differ",
    "test_what_r_prints_stays_out_of_json",
    "test_a_saved_r_network_forecasts_in_a_new_process",
)


def pytest_itemcollected(item):
    if item.originalname in NEED_R:
        item.add_marker(pytest.mark.live_r)
