"""Frames to maps and foci."""
