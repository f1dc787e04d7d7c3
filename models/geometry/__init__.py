"""Where things are: the lens, its calibration files and the motion of the scene."""
