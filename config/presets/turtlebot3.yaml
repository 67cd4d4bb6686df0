# turtlebot3_node takes cmd_vel as Twist on Humble and TwistStamped on Jazzy, which auto follows.
# A Burger's top speed is 0.22 m/s.
/**:
  ros__parameters:
    cmd_vel_topic: cmd_vel
    cmd_vel_type: auto
    linear_speed_mps: 0.15
    angular_speed_radps: 0.5
