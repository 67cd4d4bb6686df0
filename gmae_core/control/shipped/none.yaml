# Gestures are published, and nothing arms the robot. Any model may be used.
arm: ""
