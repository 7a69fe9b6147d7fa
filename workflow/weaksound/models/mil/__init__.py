"""`mil`, which stands for the linear model or for the network, as the task requires."""
