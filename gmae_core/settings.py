"""Run-time settings, each defined once. ROS parameters and the YAML file are made from these."""

from __future__ import annotations

from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from gmae_core.errors import InputError

Device = Literal["auto", "tensorrt", "cuda", "cpu"]
Backend = Literal["onnx", "mediapipe"]
SettingsT = TypeVar("SettingsT", bound="Settings")


class Settings(BaseModel):
    """Frozen, validated values. An unknown name is an error."""

    # Defaults are converted too: a ROS message aborts on a 1 where it takes 1.0.
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, validate_default=True
    )

    @classmethod
    def parse(cls: type[SettingsT], values: dict[str, Any]) -> SettingsT:
        """Validate what a user gave, and name every value that is wrong."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise InputError(explain(error)) from None


def explain(error: ValidationError) -> str:
    """One line for a validation error."""
    problems = []
    for item in error.errors()[:10]:
        what = (
            item["msg"]
            .removeprefix("Value error, ")
            .replace("Extra inputs are not permitted", "no such setting")
        )
        where = ".".join(map(str, item["loc"]))
        problems.append(f"{where}: {what} (got {item['input']!r:.60})" if where else what)
    return "; ".join(problems)


class DeviceSettings(Settings):
    device: Device = Field(
        default="auto", description="auto tries tensorrt, then cuda, then cpu; or name one."
    )


class TrackerSettings(DeviceSettings):
    max_hands: int = Field(default=2, ge=1, le=8, description="Most hands tracked at once.")
    backend: Backend = Field(
        default="onnx", description="onnx is our tracker; mediapipe needs the mediapipe extra."
    )


class BindingsSettings(Settings):
    bindings: str = Field(
        default="default",
        description="What gestures do: a YAML file, or default, none, nav2, holonomic or servo.",
    )


class ClassifierSettings(BindingsSettings, DeviceSettings):
    model: str = Field(
        default="", description="Model folder. Empty selects the deployed model, or else ours."
    )


class RecordingSettings(Settings):
    record_dir: str = Field(default="gmae_bags", min_length=1, description="Holds the bags.")
    quota_gb: float = Field(
        default=10.0, gt=0, description="Recording ends when that folder holds this much."
    )


class TimeoutSettings(Settings):
    input_timeout_s: float = Field(
        default=0.18, ge=0.05, le=1, description="Stop and disarm when an input is this stale."
    )


class CommandSettings(TimeoutSettings, BindingsSettings):
    allow_playback: bool = Field(
        default=False, description="Let a simulated, video or bag source drive the robot."
    )
    camera_mount: Literal["robot", "fixed"] = Field(
        default="robot",
        description="robot: the camera rides on the robot and faces the operator. "
        "fixed: the robot turns to its own left for point_left.",
    )
    linear_speed_mps: float = Field(
        default=0.2, gt=0, le=2, description="Top speed, and that of thumb_up."
    )
    angular_speed_radps: float = Field(
        default=0.5, gt=0, le=3, description="Top turn rate, and that of point_left."
    )
    linear_acceleration_mps2: float = Field(
        default=0.5, gt=0, le=5, description="Limit when speeding up. Stopping is never ramped."
    )
    angular_acceleration_radps2: float = Field(
        default=1.5, gt=0, le=10, description="Limit when starting to turn."
    )
    arm_hold_s: float = Field(
        default=1.0, ge=0.3, le=10, description="How long the arming gesture must be held to arm."
    )
    idle_timeout_s: float = Field(
        default=30.0, ge=1, le=600, description="Disarm after this long without a command."
    )
    standoff_m: float = Field(
        default=0.4,
        ge=0,
        le=5,
        description="With the camera on the robot, forward motion stops this far from the hand.",
    )
    view_margin: float = Field(
        default=0.12,
        ge=0,
        le=0.4,
        description="With the camera on the robot, a turn stops when the hand is this share of "
        "the width from the edge.",
    )
    lock_topic: str = Field(
        default="",
        description="A twist_mux lock that a stop closes until the operator resumes. Empty: none.",
    )
    max_frame_age_s: float = Field(
        default=0.5,
        ge=0.05,
        le=5,
        description="Frames stamped further than this from now cannot arm or drive.",
    )
