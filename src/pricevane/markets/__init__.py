"""Market signals: alert phases, their boundaries and their track record."""
