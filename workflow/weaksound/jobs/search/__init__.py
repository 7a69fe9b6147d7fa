"""The jobs that learn from exemplars and verdicts alone, and look for what to ask next."""
