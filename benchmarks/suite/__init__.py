"""The detector's suite. run_suite.py is its command, and docs/results.md says what it measures."""
