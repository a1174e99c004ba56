"""Forecasting as supervised learning: a window, a strategy and a learner."""

from tsplug.windows.forecaster import WindowedForecaster
from tsplug.windows.learners import Learner, LinearLearner
from tsplug.windows.samples import Layout, Samples
from tsplug.windows.window import Window

__all__ = ["Layout", "Learner", "LinearLearner", "Samples", "Window", "WindowedForecaster"]
