"""The work behind each command, from start to end, as functions that take an `OpenProject`.

They return records and print nothing: `reports` renders the records and `cli` writes the result.
"""
