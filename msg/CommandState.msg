# What command_node is doing. Sent when it changes, and twice a second.

std_msgs/Header header

# Whether gestures can move the robot.
bool armed

# The id of the hand that armed the robot; 0 while disarmed.
uint32 operator_id

# From 0 to 1 while the arming gesture is held; 1 while armed.
float32 arm_progress

# The gesture that is driving, or empty.
string gesture

# While disarmed: what prevents arming, or else what last disarmed.
string reason
