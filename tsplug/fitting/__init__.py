"""One model on one series: its fit and its forecasts."""
