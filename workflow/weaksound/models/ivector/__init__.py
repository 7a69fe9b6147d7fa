"""I-vectors of MFCCs."""
