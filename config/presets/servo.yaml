# For MoveIt Servo with command_in_type: speed_units, as in its Panda demo. Put it in twist mode:
#   ros2 service call /servo_node/switch_command_type moveit_msgs/srv/ServoCommandType "{command_type: 1}"
/**:
  ros__parameters:
    bindings: servo
    cmd_vel_topic: servo_node/delta_twist_cmds
    cmd_vel_type: twist_stamped
    base_frame: panda_link0
    camera_mount: fixed
    linear_speed_mps: 0.05
    linear_acceleration_mps2: 0.2
