# For ros2_controllers' mecanum_drive_controller. Other bases need only another cmd_vel_topic.
/**:
  ros__parameters:
    bindings: holonomic
    cmd_vel_topic: mecanum_drive_controller/reference
    cmd_vel_type: auto
    linear_speed_mps: 0.3
