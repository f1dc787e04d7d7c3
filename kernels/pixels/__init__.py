"""Work on each pixel or cell: sizes, colors, contrast and paint."""
