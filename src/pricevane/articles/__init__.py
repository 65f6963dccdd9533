"""Signals from news: sentiment by basket, and the inflation it predicts."""
