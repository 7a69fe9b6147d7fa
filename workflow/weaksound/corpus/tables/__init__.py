"""Reading the tables and label files that users bring."""
