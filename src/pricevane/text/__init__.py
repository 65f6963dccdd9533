"""Posts and articles as one table (`reading.read_texts`), and the language packs (`languages`)."""
