"""Commands that write the report."""
