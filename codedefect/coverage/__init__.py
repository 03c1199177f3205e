"""Read test coverage reports, match them to the project's files, and weigh the lines that no test runs."""
