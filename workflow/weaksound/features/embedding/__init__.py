"""The embeddings of a frozen, pretrained encoder."""
