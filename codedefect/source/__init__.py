"""Turn one file's text into its functions, metrics and graph.

Nothing in this package depends on git, the configuration or the neural networks.
"""
