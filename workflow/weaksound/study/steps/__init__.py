"""Each rule's job: its function, files and settings, given the study and the wildcards."""
