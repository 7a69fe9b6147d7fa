"""The exact onsets and offsets of what was scored."""
