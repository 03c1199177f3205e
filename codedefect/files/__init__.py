"""Finding source files, telling product code from the rest, and reading it."""
