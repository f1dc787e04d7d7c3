"""The default model: contrast and change, joined by a readout fitted to human gaze."""
