"""The paper's pipeline, from mixed segments to its figures and claims, and the talk's scenes."""
