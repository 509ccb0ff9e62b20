"""The only code that runs git: trees, index, diffs and history."""
