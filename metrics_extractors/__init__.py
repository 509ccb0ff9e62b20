"""Bytes to numbers. Knows no git and no model."""
