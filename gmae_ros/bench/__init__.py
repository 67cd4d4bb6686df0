"""`gmae bench graph`: the nodes over DDS, beside a plain node around MediaPipe."""
