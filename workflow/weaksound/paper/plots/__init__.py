"""The pictures of the paper's study."""
