"""Run a job over many files in several processes. An error in one file skips that file, and never ends the run."""
