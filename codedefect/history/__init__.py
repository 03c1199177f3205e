"""Read git history and attribute it to the current code: who changed each line, when, and whether to fix a bug."""
