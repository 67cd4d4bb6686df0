"""`gmae bench` and the peers it measures against."""
