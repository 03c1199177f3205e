"""Predict the risk of a bug fix for each file and function, from code and history, with the HAG-SDP network."""
