import ast
from pathlib import Path

ROOT = Path(__file__).parents[1]
ROS = {"rclpy", "gmae_ros", "launch", "launch_ros", "ament_index_python", "cv_bridge"}


def imports(package):
    for path in (ROOT / package).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                yield from ((path, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield path, node.module


def test_the_core_never_imports_ros():
    tops = {(path, name.split(".")[0]) for path, name in imports("gmae_core")}
    assert "numpy" in {top for _, top in tops}
    assert not {(path, top) for path, top in tops if top in ROS or top.endswith("_msgs")}


def test_only_training_imports_torch_and_only_the_cli_imports_training():
    def importers(prefix):
        found = (
            path
            for package in ("gmae_core", "gmae_ros")
            for path, name in imports(package)
            if name.startswith(prefix)
        )
        return {"/".join(path.relative_to(ROOT).parts[:2]) for path in found}

    assert importers("torch") == {"gmae_core/training"}
    assert importers("gmae_core.training") == {"gmae_core/training", "gmae_core/cli"}
