import pytest


def pytest_pycollect_makemodule(module_path, parent):
    try:
        import gmae_ros.msg  # noqa: F401
    except ImportError:
        return _NoRos.from_parent(parent, path=module_path)
    return None


def pytest_collection_modifyitems(items):
    """The nodes keep to real time, so they come last, when whatever ran beside us has ended."""
    items.sort(key=lambda item: item.path.parent.name == "ros")


class _NoRos(pytest.Module):
    def collect(self):
        pytest.skip("needs ROS 2 and the built package: use ./run pytest", allow_module_level=True)
