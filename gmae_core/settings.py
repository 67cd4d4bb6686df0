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

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def parse(cls: type[SettingsT], values: dict[str, Any]) -> SettingsT:
        """Validate what a user gave, and name every value that is wrong."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise InputError(explain(error)) from None


def explain(error: ValidationError) -> str:
    """One line for a validation error."""
    return "; ".join(
        f"{'.'.join(map(str, item['loc']))}: {item['msg']} (got {item['input']!r:.60})"
        if item["loc"]
        else item["msg"]
        for item in error.errors()
    )


class DeviceSettings(Settings):
    device: Device = Field(
        default="auto", description="auto tries tensorrt, then cuda, then cpu; or name one."
    )


class TrackerSettings(DeviceSettings):
    max_hands: int = Field(default=2, ge=1, le=8, description="Most hands tracked at once.")
    backend: Backend = Field(
        default="onnx", description="onnx is our tracker; mediapipe needs the mediapipe extra."
    )


class ClassifierSettings(DeviceSettings):
    model: str = Field(default="", description="Model folder. Empty selects the shipped model.")


class CommandSettings(Settings):
    allow_playback: bool = Field(
        default=False, description="Let a simulated, video or bag source drive the robot."
    )
    camera_mount: Literal["robot", "fixed"] = Field(
        default="robot",
        description="robot: the camera rides on the robot and faces the operator. "
        "fixed: the robot turns to its own left for point_left.",
    )
    linear_speed_mps: float = Field(
        default=0.2, gt=0, le=2, description="Speed for thumb_up and thumb_down."
    )
    angular_speed_radps: float = Field(
        default=0.5, gt=0, le=3, description="Turn rate for point_left and point_right."
    )
    linear_acceleration_mps2: float = Field(
        default=0.5, gt=0, le=5, description="Limit when speeding up. Stopping is never ramped."
    )
    angular_acceleration_radps2: float = Field(
        default=1.5, gt=0, le=10, description="Limit when starting to turn."
    )
    arm_hold_s: float = Field(
        default=1.0, ge=0.3, le=10, description="How long victory must be held to arm."
    )
    idle_timeout_s: float = Field(
        default=30.0, ge=1, le=600, description="Disarm after this long without a command."
    )
    input_timeout_s: float = Field(
        default=0.18,
        ge=0.05,
        le=1,
        description="Stop and disarm when hands or gestures are this stale. "
        "The zero goes out on the next 50 ms tick.",
    )
    max_frame_age_s: float = Field(
        default=0.5,
        ge=0.05,
        le=5,
        description="Frames stamped further than this from now cannot arm or drive.",
    )
