"""`mil_network`: a small convolutional network that learns from missing tags."""
