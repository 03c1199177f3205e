"""The data that a scan returns, and the definitions of its metrics and rules. Nothing here does I/O on a project."""
