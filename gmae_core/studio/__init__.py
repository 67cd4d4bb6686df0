"""The no-code web page for teaching gestures."""
