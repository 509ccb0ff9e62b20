"""One module per command, each with a `command` function. Options only; no logic."""
