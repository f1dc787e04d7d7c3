"""A recording at a glance: its shots, events and thumbnails, and where attention goes."""
