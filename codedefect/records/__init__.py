"""The data types that a scan returns, and the definitions of metrics and rules. No module here reads a project."""
