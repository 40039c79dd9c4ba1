"""Assertions for pytest and unittest."""
