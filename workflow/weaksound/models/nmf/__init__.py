"""The NMF systems of Richard's DCASE 2016 talk."""
