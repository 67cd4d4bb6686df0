"""G-MAE at run time: the clip window and its classifier."""
