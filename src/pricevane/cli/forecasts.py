"""Commands that look ahead, and that score how well that went."""
