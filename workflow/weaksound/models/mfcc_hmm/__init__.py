"""Hidden Markov models of MFCCs."""
