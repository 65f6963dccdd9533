"""Runs models over a panel: fallback, blending, backtests and search."""
