"""The reports on a tagged corpus: held-out measures, and the tags to doubt."""
