"""Classes that are learned from a few examples and a listener's answers."""
