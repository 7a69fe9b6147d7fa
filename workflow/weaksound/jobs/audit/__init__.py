"""The jobs that measure a model on a random sample of an archive."""
