"""Training any model on a task, and scoring it on held-out recordings."""
