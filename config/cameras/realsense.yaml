# realsense2_camera's colour stream, under its default namespace and name.
/**:
  ros__parameters:
    image_topic: /camera/camera/color/image_raw
