"""What a file does: its hypergraph, and the network that names its class."""
