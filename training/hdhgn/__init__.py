"""Train HDHGN, the hypergraph network that classifies source files, and reproduce the experiments of its paper."""
