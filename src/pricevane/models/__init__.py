"""Forecasting models, one file per family: a panel of arrays in, arrays out."""
