"""Signals from message counts: their forecast, and bursts."""
