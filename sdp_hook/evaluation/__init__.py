"""Compares methods on tables of labelled rows."""
