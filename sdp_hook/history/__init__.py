"""Fixes, their causes, and the commits that shaped each line."""
