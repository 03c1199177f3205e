"""What each command does from start to end, as functions of an open project. They return records and print nothing."""
