"""A simulated operator and robot."""
