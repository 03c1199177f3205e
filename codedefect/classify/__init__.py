"""Classify source files by what they do, with HDHGN, a neural network over a hypergraph of the syntax tree."""
