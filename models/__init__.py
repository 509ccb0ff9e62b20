"""Arrays to scores. Knows no git and no files."""
