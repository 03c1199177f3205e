"""Locate a project on disk, load its config, and select and read the files to scan."""
