"""The hand embedding, its pre-training, and teaching handshapes on top of it."""
