"""Train HAG-SDP, the graph network that predicts bug fixes: mine labels from git, then fit, calibrate and export."""
