"""The ROS 2 side: thin nodes over `gmae_core`. The generated `gmae_ros.msg` lives elsewhere."""

from pkgutil import extend_path

__path__ = extend_path(__path__, __name__)
