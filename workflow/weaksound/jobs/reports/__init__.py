"""The jobs that turn scores into reports."""
