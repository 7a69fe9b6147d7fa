"""Classical points of comparison."""
