"""The studio's HTTP interface."""

import io
import socket
import threading
import zipfile
from dataclasses import asdict
from pathlib import Path
from types import SimpleNamespace
from typing import Annotated, Any, Protocol

import numpy as np
import uvicorn
from fastapi import Body, Depends, FastAPI, Header, Request, Response
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from filelock import FileLock, Timeout

from gmae_core.errors import GmaeError, InputError
from gmae_core.frames.ros_image import decode, to_jpeg
from gmae_core.recognizer import Recognizer
from gmae_core.studio.guard import guard
from gmae_core.studio.intake import Intake
from gmae_core.studio.jobs import Jobs, Trainer
from gmae_core.studio.project import Kind, Project

_KINDS: tuple[Kind, ...] = ("handshape", "motion")


class Robot(Protocol):
    """The running ROS graph, where there is one."""

    def image_topics(self) -> list[str]: ...

    def next_frame(self, topic: str) -> np.ndarray: ...

    def hold_off(self) -> None:
        """Keep the robot from being armed for the next moments."""

    def deploy(self, model: Path) -> str: ...


async def _content(request: Request) -> bytes:
    return await request.body()


Content = Annotated[bytes, Depends(_content)]


class _Live:
    """Recognises the page's frames with the project's models, or else the shipped ones."""

    def __init__(self, project: Project) -> None:
        self._project, self._lock = project, threading.Lock()
        self.reload()

    def reload(self) -> None:
        paths = [path if (path := self._project.model(kind)).exists() else "" for kind in _KINDS]
        self._recognizer = Recognizer(paths[0], paths[1])

    def process(self, content: bytes, stamp_s: float) -> dict[str, Any]:
        rgb = decode(SimpleNamespace(format="jpeg", data=content))
        with self._lock:
            return self._recognizer.process(rgb, stamp_s).as_json()


def create_app(project: Project, trainer: Trainer, robot: Robot | None) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.middleware("http")(guard)
    app.add_exception_handler(GmaeError, lambda _, error: JSONResponse({"error": str(error)}, 400))
    intake, live = Intake(project), _Live(project)
    jobs = Jobs(project, trainer, live.reload)

    def connected() -> Robot:
        if robot is None:
            raise InputError("The studio was started without ROS.")
        return robot

    def trained(kind: Kind) -> Path:
        if not project.model(kind).exists():
            raise InputError(f"Train a {kind} model first.")
        return project.model(kind)

    @app.get("/api/project")
    def overview() -> dict[str, Any]:
        return {
            "name": project.root.name,
            "gestures": list(project.gestures.values()),
            "job": jobs.latest and asdict(jobs.latest),
            "reports": {kind: jobs.report(kind) for kind in _KINDS},
            "topics": robot.image_topics() if robot else None,
        }

    @app.post("/api/gestures")
    def add_gesture(name: Annotated[str, Body()], kind: Annotated[Kind, Body()]) -> Any:
        return project.add_gesture(name, kind)

    app.delete("/api/gestures/{gesture_id}")(project.remove_gesture)
    app.delete("/api/gestures/{gesture_id}/examples/{example_id}")(project.remove_example)

    @app.post("/api/gestures/{gesture_id}/examples")
    def add_example(
        gesture_id: str, content: Content, content_type: Annotated[str, Header()] = ""
    ) -> Any:
        return intake.add(gesture_id, content, content_type)

    @app.get("/api/gestures/{gesture_id}/examples/{example_id}")
    def thumbnail(gesture_id: str, example_id: str) -> Response:
        return FileResponse(project.thumbnail(project.example(gesture_id, example_id)))

    @app.post("/api/live")
    def recognise(content: Content, stamp_s: float) -> dict[str, Any]:
        if robot:  # Whoever shows gestures to the page may be in the robot's view too.
            robot.hold_off()
        return live.process(content, stamp_s)

    @app.get("/api/camera")
    def camera(topic: str) -> Response:
        frame = to_jpeg(connected().next_frame(topic))
        return Response(frame, media_type="image/jpeg", headers={"Cache-Control": "no-store"})

    @app.post("/api/models/{kind}/train")
    def train(kind: Kind, keep_shipped: bool = True) -> None:
        jobs.start(kind, keep_shipped)

    @app.post("/api/models/{kind}/deploy")
    def deploy(kind: Kind) -> str:
        return connected().deploy(trained(kind))

    @app.get("/api/models/{kind}.zip")
    def download(kind: Kind) -> Response:
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
            for file in trained(kind).iterdir():
                archive.write(file, f"{kind}/{file.name}")
        return Response(content.getvalue(), media_type="application/zip")

    # Links are followed because a colcon symlink install is made of them.
    app.mount(
        "/", StaticFiles(directory=Path(__file__).parent / "page", html=True, follow_symlink=True)
    )
    return app


def serve(root: Path, port: int, trainer: Trainer, robot: Robot | None) -> None:
    """On localhost alone, until interrupted. Port 0 takes a free one."""
    project = Project(root)
    try:
        with (
            FileLock(project.root / ".lock", timeout=0),
            socket.create_server(("127.0.0.1", port)) as listener,
        ):
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            server = uvicorn.Server(
                uvicorn.Config(create_app(project, trainer, robot), log_level="warning")
            )
            print(f"The studio is at http://localhost:{listener.getsockname()[1]}", flush=True)
            server.run([listener])
    except Timeout:
        raise InputError(f"Another studio already has {root} open.") from None
