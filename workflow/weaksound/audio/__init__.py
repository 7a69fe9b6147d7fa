"""Audio files: finding, decoding and checking them, and telling copies."""
