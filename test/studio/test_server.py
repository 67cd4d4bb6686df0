import cv2
import numpy as np
import pytest
from support.media import photo, save_video

pytest.importorskip("fastapi")

from fastapi.testclient import TestClient

from gmae_core.errors import InputError
from gmae_core.studio.project import Project
from gmae_core.studio.server import create_app
from gmae_core.training.studio_trainer import train

JPEG = cv2.imencode(".jpg", photo("fist")[..., ::-1])[1].tobytes()


@pytest.fixture
def client(tmp_path):
    return TestClient(
        create_app(Project(tmp_path / "project"), train, None), "http://localhost:8765"
    )


def add(client, name, kind="handshape"):
    return client.post("/api/gestures", json={"name": name, "kind": kind})


@pytest.mark.parametrize(
    "headers",
    [
        {"origin": "http://example.org"},
        {"origin": "http://localhost:9"},
        {"origin": "null"},
        {"host": "example.org:8765"},
        {"sec-fetch-site": "cross-site"},
    ],
)
def test_other_sites_are_refused(client, headers):
    assert client.get("/api/project", headers=headers).status_code == 403
    assert (
        client.get("/api/project", headers={"origin": "http://localhost:8765"}).status_code == 200
    )


def test_a_name_is_never_a_path_and_the_project_survives_a_restart(client, tmp_path):
    gesture = add(client, "../../out").json()
    assert client.post(f"/api/gestures/{gesture['id']}/examples", content=JPEG).json()["has_hand"]
    assert not [path for path in tmp_path.rglob("*") if "out" in path.name]
    (sample,) = Project(tmp_path / "project").samples("handshape")
    assert (sample.label, sample.path.parent) == ("../../out", tmp_path / "project" / "examples")


def test_a_deleted_gestures_takes_go_to_the_trash(client, tmp_path):
    gesture = add(client, "a").json()
    client.post(f"/api/gestures/{gesture['id']}/examples", content=JPEG)
    client.delete(f"/api/gestures/{gesture['id']}")
    assert not client.get("/api/project").json()["gestures"]
    assert len(list((tmp_path / "project" / "trash").rglob("*.jpg"))) == 1


def test_bad_requests_get_a_reason_and_store_nothing(client, tmp_path):
    shape, motion = (
        f"/api/gestures/{add(client, 'a', kind).json()['id']}/examples"
        for kind in ("handshape", "motion")
    )
    refusals = {
        "already a handshape named A": add(client, " A "),
        "1 to 60 printable": add(client, "x" * 61),
        "The file cannot be read as an image": client.post(shape, content=b"junk"),
        "The file cannot be read as a video": client.post(
            motion, content=b"junk", headers={"content-type": "video/mp4"}
        ),
        "taught from videos": client.post(motion, content=JPEG),
        "at most 50 MB": client.post(shape, content=np.zeros(50_000_001, np.uint8).tobytes()),
        "must state its size": client.post(shape, content=iter([JPEG])),
        "Add examples of a": client.post("/api/models/handshape/train"),
        "Train a motion model first": client.get("/api/models/motion.zip"),
        "without ROS": client.get("/api/camera?topic=x"),
    }
    for reason, response in refusals.items():
        assert reason in response.json()["error"]
    assert [path.name for path in (tmp_path / "project").rglob("*")] == ["project.json"]


def test_long_videos_and_too_many_gestures_are_refused(client, tmp_path):
    examples = f"/api/gestures/{add(client, 'first').json()['id']}/examples"
    video = save_video(tmp_path / "a.mp4", [(photo("fist"), second) for second in range(32)])
    answer = client.post(
        examples, content=video.read_bytes(), headers={"content-type": "video/mp4"}
    )
    assert "at most 30 s" in answer.json()["error"]
    assert all(add(client, f"g{number}").is_success for number in range(99))
    assert "at most 100 gestures" in add(client, "one more").json()["error"]


def test_a_gesture_holds_a_thousand_examples(tmp_path):
    project, upload = Project(tmp_path / "project"), tmp_path / "upload.jpg"
    gesture = project.add_gesture("a", "handshape")
    with pytest.raises(InputError, match="at most 1000 examples"):
        while True:
            upload.touch()
            project.add_example(gesture.id, upload, b"", has_hand=True)
    assert len(Project(project.root).gesture(gesture.id).examples) == 1000


def test_a_folder_of_other_files_is_not_taken_over(tmp_path):
    (tmp_path / "mine.txt").touch()
    with pytest.raises(InputError, match="neither a studio project nor empty"):
        Project(tmp_path)
