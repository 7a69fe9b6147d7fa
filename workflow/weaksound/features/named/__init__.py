"""Published networks that `pretrained.encoder` knows by name."""
