"""Today's price from quotations and late official prices.

`official` and `matching` make one `stream.Stream` for each commodity. A model (`paper`, `comparisons`, `auto`) turns it
into a `Track`, `running` turns that into rows with intervals, and `analyses` and `accounts` judge the rows.
"""
