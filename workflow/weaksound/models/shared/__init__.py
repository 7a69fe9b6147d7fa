"""Logic that several models use."""
