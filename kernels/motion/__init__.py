"""The camera's own motion, and the change that is left without it."""
