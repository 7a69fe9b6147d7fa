"""Learning classes from exemplars and answers."""
