"""The configuration's schema."""
