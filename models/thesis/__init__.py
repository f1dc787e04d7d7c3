"""The model of Vaingankar (2004)."""
