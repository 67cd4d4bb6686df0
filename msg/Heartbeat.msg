# Sent 20 times a second by each node whose silence must stop the robot.

string node

# Changes when the node restarts, or loads another model.
string source
