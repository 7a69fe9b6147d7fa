"""The jobs that take an archive from its files to its events, tables and clips."""
