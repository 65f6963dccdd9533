"""The price table: column roles, cleaning, quality, calendars and the panel of arrays."""
