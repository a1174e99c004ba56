"""Series that add up: their structure, their sums, and forecasts that are made to add up likewise."""
