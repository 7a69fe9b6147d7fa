"""Learning classes from tags and timed labels."""
