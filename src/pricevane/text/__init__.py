"""Posts and articles as one table, and the language packs that read them."""
