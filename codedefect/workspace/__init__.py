"""A project on disk: its root, its config, and which of its files are to be read."""
