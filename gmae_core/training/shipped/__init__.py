"""Rebuilds the models in `gmae_core/weights`."""
