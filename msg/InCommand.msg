# From command_node to watchdog_node, 20 times a second while there is something to watch over.

# The robot is armed, or zeros are still due.
bool driving

# For each goal that was sent and has not finished: its action's name, and its id in hexadecimal.
string[] actions
string[] goal_ids
