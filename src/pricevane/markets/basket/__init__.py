"""The cost of a food basket: which prices stand for its items, what it costs, and what it will cost."""
