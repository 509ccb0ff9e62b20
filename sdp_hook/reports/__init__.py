"""One thin view per output format."""
