"""HAG-SDP: mine labels from history, train the network that scores risk, calibrate it and export it."""
