"""The things in a map: its peaks and its blobs."""
