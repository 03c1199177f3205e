"""Low-level utilities that do not depend on any language: errors, limits, the cache, git, decoding and weights."""
