"""Late fusion of other models."""
