"""Writes bags, and plans guided recordings. Messages arrive here already serialised."""
