"""A linter that tells a team where its next bugs will be."""

__version__ = "0.1.0"
