"""What a team says of its own files: how that is kept, asked for and followed through change."""
