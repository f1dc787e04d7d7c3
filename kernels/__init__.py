"""Arrays in, arrays out: the filter bank and the other numerical kernels."""
