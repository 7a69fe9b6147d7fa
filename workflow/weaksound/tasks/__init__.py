"""From stored features to training data and test sets."""
