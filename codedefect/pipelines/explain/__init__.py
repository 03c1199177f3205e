"""Everything that can be said about the risk of one function or file."""
