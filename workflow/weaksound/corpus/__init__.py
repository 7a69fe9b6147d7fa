"""From a source to a checked table of recordings, and its folds."""
