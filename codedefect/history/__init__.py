"""What git says about today's code: who changed it, when, and whether to fix a bug."""
