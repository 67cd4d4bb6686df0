"""Static gestures at run time."""
