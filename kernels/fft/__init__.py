"""The filter bank: its filters, its engine and its FFT plans."""
