"""HDHGN: the network that classifies code, its examples, and the experiments of its paper."""
