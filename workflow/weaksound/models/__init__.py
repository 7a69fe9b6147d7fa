"""Classifiers. They see arrays and weak labels, and import no audio or plotting library."""
