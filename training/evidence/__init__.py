"""Experiments that evaluate HAG-SDP. They need the `evidence` extra, and produce nothing that is shipped."""
