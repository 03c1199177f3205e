"""Plumbing that knows nothing of source code: errors, limits, the cache, git, decoding and loading weights."""
