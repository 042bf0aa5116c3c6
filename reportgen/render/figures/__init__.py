"""Figures, each drawn from stored results."""
