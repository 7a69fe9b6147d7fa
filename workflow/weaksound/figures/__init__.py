"""The look and the panels that all figures share."""
