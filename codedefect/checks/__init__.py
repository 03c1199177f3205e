"""Check scored code against the rules, and decide which findings (rule violations) are new or worse."""
