"""The shipped networks, one folder each. Installed as `codedefect.weights`."""
