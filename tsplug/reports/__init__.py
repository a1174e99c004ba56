"""Self-contained HTML pages for a forecast, a backtest or a cross-check."""

from tsplug.reports.pages import page, write

__all__ = ["page", "write"]
