"""The page on which a listener judges candidates."""
