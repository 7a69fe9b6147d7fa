"""What the workflow's rules run. Each job is a function of paths and settings."""
