"""The adapter that gives the landmark network a handedness hint."""
