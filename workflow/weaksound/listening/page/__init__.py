"""The page on which a listener answers."""
