"""From one file's text to its functions, metrics and graph. Nothing here knows git, the config or the networks."""
