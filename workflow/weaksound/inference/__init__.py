"""Using a stored model: audio to compact rows, rows to scores, and scores to events."""
