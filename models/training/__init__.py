"""Fitting the shipped weights. Nothing here is imported to analyze a frame."""
