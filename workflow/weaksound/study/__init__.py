"""The configuration, the jobs that it implies, and which of them are out of date."""
