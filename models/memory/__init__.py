"""What is familiar, and so what is not."""
