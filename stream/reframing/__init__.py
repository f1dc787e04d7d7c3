"""Cropping to another aspect, as a camera operator would."""
