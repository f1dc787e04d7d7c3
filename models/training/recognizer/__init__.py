"""Fitting the recognizer, which tells whether two portraits show the same thing."""
