"""Review a change: how likely it is to need a bug fix, and which of its lines to read first."""
