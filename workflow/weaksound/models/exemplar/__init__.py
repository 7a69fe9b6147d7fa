"""What one recording per class achieves alone."""
