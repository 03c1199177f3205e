"""Lengths of time in seconds, the unit of git's timestamps."""

DAY = 86400
YEAR = 365 * DAY
