"""What every layer shares: errors, seeds, settings blocks, storage and timed scores."""
