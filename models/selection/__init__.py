"""From maps to foci: fusion, tracking, inhibition of return and winner-take-all."""
