"""A multiple-instance network that scores every frame."""
