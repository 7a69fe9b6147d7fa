"""Every step of the workflow: what it writes, what it needs, and the function that it calls."""
