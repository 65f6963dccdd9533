"""Files to frames and back: headers, dates and numbers. Knows nothing of prices."""
