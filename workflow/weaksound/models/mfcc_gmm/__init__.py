"""Gaussian mixtures of MFCC frames."""
