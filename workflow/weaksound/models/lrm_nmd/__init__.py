"""Non-negative matrix deconvolution."""
