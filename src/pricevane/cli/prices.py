"""Commands that look at the prices themselves."""
