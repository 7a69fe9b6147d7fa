"""The detector behind `mil` and `pretrained`: from rows to scores, and on to events."""
