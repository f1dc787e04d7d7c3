"""Fitting the semantic network: a large teacher labels photos, and a small student learns."""
