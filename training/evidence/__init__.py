"""Experiments that say what HAG-SDP is worth. They need the extra `evidence`, and nothing shipped comes from them."""
