"""Rules, the findings that they give, and which of those are news."""
