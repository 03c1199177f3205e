"""Find bugs in copied code: the copy that a fix missed, and the name that a paste forgot."""
