"""From a file's code and history to its risk, through the HAG-SDP network."""
