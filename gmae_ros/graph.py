"""The node graph that `hri.launch.py` and `gmae up` both start.

`ros2 launch` imports this in the system's Python, so it needs nothing that ROS does not bring.
"""

from __future__ import annotations

import difflib
import os
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from ament_index_python import get_package_share_path

from gmae_core.errors import InputError
from gmae_core.textfiles import read_text

EXIT_MISCONFIGURED = 2  # Such a node ends the graph. One that dies otherwise is started again.
RESPAWN_DELAY_S = 1.0

# Launch argument → help. Most set the parameter of that name in every node that has it.
ARGUMENTS = {
    "image_topic": "Image or CompressedImage topic. Default: /camera/image_raw",
    "source": "sim, a webcam index, a video or a bag. Starts camera_node. Default: none",
    "allow_playback": "true lets a simulated, video or bag source drive the robot",
    "cmd_vel_topic": "Default: cmd_vel",
    "cmd_vel_type": "auto, twist or twist_stamped",
    "camera_mount": "robot or fixed",
    "mirror": "true if the camera's picture is mirrored",
    "device": "auto, tensorrt, cuda or cpu",
    "backend": "onnx or mediapipe",
    "max_hands": "Most hands tracked at once. Default: 2",
    "handshape_model": "A model folder. Default: the shipped one",
    "motion_model": "A model folder. Default: the shipped one",
    "bag_topic": "The image topic to play, if the source is a bag with several",
    "loop": "false plays a video or bag once",
    "use_sim_time": "true follows /clock",
    "namespace": "For all nodes and relative topics",
    "params_file": "A YAML file like config/hri.yaml",
}
MODEL_NODES = {"handshape_model": "handshape_node", "motion_model": "gmae_node"}
_IMAGE_PUBLISHERS = ("camera_node", "overlay_node")
_PROFILE_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")
_MISSPELT = 0.85  # Where other packages' names may stand, only one this like ours is an error.
Parameters = dict[str, dict[str, Any]]  # node → name → value


@dataclass(frozen=True)
class NodeSpec:
    name: str  # also the executable's
    namespace: str
    parameters: dict[str, Any]
    environment: dict[str, str]


def describe_graph(arguments: dict[str, str]) -> list[NodeSpec]:
    """An empty argument counts as not given. Nodes check the values; names are checked here."""
    given = {name: value for name, value in arguments.items() if value}
    for name in arguments:
        _check_name(name, ARGUMENTS, "launch argument")
    namespace = checked_namespace(given.pop("namespace", ""))
    config = get_package_share_path("gmae_ros") / "config"
    nodes: Parameters = {
        section.rpartition("/")[2]: values | {"use_sim_time": False}
        for section, values in _read_sections(config / "hri.yaml")
    }
    if params_file := given.pop("params_file", ""):
        _apply_file(nodes, Path(params_file).expanduser(), namespace)
    for name, text in given.items():
        if name in MODEL_NODES:
            nodes[MODEL_NODES[name]]["model"] = text
        for values in nodes.values():
            if name in values:
                values[name] = _typed(name, text, values[name])
    if nodes["camera_node"]["source"] in ("", "none"):
        del nodes["camera_node"]
    return [NodeSpec(n, namespace, values, _environment(n, config)) for n, values in nodes.items()]


def checked_namespace(text: str) -> str:
    namespace = "/" + text.strip("/")
    if not re.fullmatch(r"/|(/[A-Za-z_]\w*)+", namespace, re.ASCII):
        raise InputError(f"'{text}' is no ROS namespace: use letters, digits, _ and /.")
    return namespace


def keep_to_localhost() -> None:
    """For this process, and those it starts."""
    os.environ.pop("ROS_STATIC_PEERS", None)
    os.environ.pop("ROS_DISCOVERY_SERVER", None)
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"


def shared_memory_environment(config: Path) -> dict[str, str]:
    """Large shared-memory segments for a publisher of images, unless the user has a profile."""
    if any(os.environ.get(variable) for variable in _PROFILE_VARIABLES):
        return {}
    return dict.fromkeys(_PROFILE_VARIABLES, str(config / "fastdds_shm.xml"))


def _environment(node: str, config: Path) -> dict[str, str]:
    return shared_memory_environment(config) if node in _IMAGE_PUBLISHERS else {}


def _apply_file(nodes: Parameters, path: Path, namespace: str) -> None:
    """A section that names a node applies in any namespace, unless it names another one."""
    applied = False
    for section, values in sorted(_read_sections(path), key=lambda item: item[0][-1] != "*"):
        prefix, _, name = section.rpartition("/")
        if prefix.strip("/*") not in ("", namespace.strip("/")):
            continue
        if "*" in name:  # Other packages' parameters may share a wildcard section.
            ours = {key for node in nodes.values() for key in node}
            for key in values:
                _check_name(key, ours, f"parameter in {path}", likeness=_MISSPELT)
            for node in nodes.values():
                node |= {key: value for key, value in values.items() if key in node}
        elif name in nodes:
            for key in values:
                _check_name(key, nodes[name], f"parameter of {name} in {path}")
            nodes[name] |= values
        else:
            _check_name(name, nodes, f"node in {path}", likeness=_MISSPELT)
        applied = applied or "*" in name or name in nodes
    if not applied:
        raise InputError(f"{path} has no section for any of {', '.join(nodes)} in {namespace}.")


def _read_sections(path: Path) -> list[tuple[str, dict[str, Any]]]:
    def walk(name: str, tree: Any, depth: int) -> Iterator[tuple[str, dict[str, Any]]]:
        if not isinstance(tree, dict) or depth > 8:
            raise InputError(f"{path}: expected a node's name, then ros__parameters, at '{name}'.")
        for key, branch in tree.items():
            if key == "ros__parameters" and name and isinstance(branch or {}, dict):
                yield name, branch or {}
            else:
                yield from walk(f"{name}/{str(key).strip('/')}", branch, depth + 1)

    try:
        return list(walk("", yaml.safe_load(read_text(path)), 0))
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {error}") from error


def _typed(name: str, text: str, default: Any) -> Any:
    if isinstance(default, bool):
        if text.lower() not in ("true", "false"):
            raise InputError(f"{name} must be true or false, not '{text}'.")
        return text.lower() == "true"
    return int(text) if isinstance(default, int) and text.isdecimal() else text


def _check_name(name: str, known: Collection[str], what: str, likeness: float = 0) -> None:
    nearest = difflib.get_close_matches(str(name).lower(), known, 1, likeness)
    if nearest and name not in known:
        raise InputError(f"'{name}' is not a {what}. Did you mean '{nearest[0]}'?")
