"""The public objects: data that is read once, and results whose tables are worked out once, when first asked for."""
