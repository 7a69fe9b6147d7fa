"""The embeddings of a network in an ONNX file."""
