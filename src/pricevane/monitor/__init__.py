"""A standing monitor: project file, store, sources and notifications."""
