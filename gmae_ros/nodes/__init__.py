"""One lifecycle node a file."""
