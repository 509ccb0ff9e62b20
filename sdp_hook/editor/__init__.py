"""The language server: risk and findings in an editor."""
