"""Metrics and reports, without torch."""
