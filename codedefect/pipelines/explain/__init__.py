"""The pipeline of `codedefect explain`, which gathers the evidence behind the risk of one function or file."""
