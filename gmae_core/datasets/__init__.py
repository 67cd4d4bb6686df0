"""Manifests, public data set layouts and the cache of tracked clips."""
