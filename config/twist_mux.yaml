# For preset:=nav2. Remap twist_mux's cmd_vel_out to the base, and set the cmd_vel_out_topic of
# Nav2's collision_monitor to cmd_vel_autonomy, so that Nav2 reaches the base only through here.
twist_mux:
  ros__parameters:
    topics:
      navigation: {topic: cmd_vel_autonomy, timeout: 0.5, priority: 10}
      gesture: {topic: cmd_vel_gesture, timeout: 0.5, priority: 50}
    locks:
      # A lock masks every lower priority. It also closes when command_node falls silent.
      gesture: {topic: gesture_lock, timeout: 0.5, priority: 50}
