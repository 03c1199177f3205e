"""Run one job over many files, in several processes, so that one bad file never ends the run."""
