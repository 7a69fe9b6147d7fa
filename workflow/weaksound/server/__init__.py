"""``weaksound listen``: a local server that asks, writes the answers down, and learns."""
