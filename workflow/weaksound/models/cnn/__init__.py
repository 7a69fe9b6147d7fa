"""The paper's convolutional network."""
