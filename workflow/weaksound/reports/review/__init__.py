"""The page on which a listener judges suspects."""
