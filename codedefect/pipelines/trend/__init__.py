"""The pipeline of `codedefect trend`: how the activity and the code have changed, quarter by quarter."""
