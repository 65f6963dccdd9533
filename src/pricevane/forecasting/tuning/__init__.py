"""The search for each series' best Holt-Winters setting."""
