"""From a file's graph and past to risks, and the reasons given for them."""
