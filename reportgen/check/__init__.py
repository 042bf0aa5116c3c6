"""Regression tests for a report's numbers."""
