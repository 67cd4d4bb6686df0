"""The studio in a real browser, with a video file as its webcam, beside the running nodes."""

import os
import re
import shutil
import signal
import subprocess
import zipfile
from contextlib import contextmanager

import cv2
import numpy as np
import pytest
from support.command import GMAE
from support.media import handshape, save_photo, save_video
from support.ros import gmae_up

from gmae_core.handshape.model import HandshapeModel

playwright = pytest.importorskip("playwright.sync_api")
CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not installed")
expect, LONG = playwright.expect, {"timeout": 120_000}
NAME = "<b>little</b> ☝"


@contextmanager
def studio(project, namespace):
    command = [*GMAE, "studio", project, "--port", "0", "--namespace", namespace]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            yield re.search(r"http://\S+", server.stdout.readline())[0]
        finally:
            server.send_signal(signal.SIGINT)
            assert "Traceback" not in server.communicate(timeout=30)[1]


@pytest.fixture
def page(tmp_path):
    frames = [
        cv2.imencode(".jpg", handshape("ooo|", seed)[..., ::-1])[1].tobytes() for seed in range(8)
    ]
    (tmp_path / "webcam.mjpeg").write_bytes(b"".join(frame * 10 for frame in frames))
    flags = ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"]
    flags += [f"--use-file-for-fake-video-capture={tmp_path / 'webcam.mjpeg'}", "--disable-gpu"]
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM, args=flags)
        opened, problems = browser.new_page(viewport={"width": 1440, "height": 860}), []
        opened.on("pageerror", lambda error: problems.append(error))
        opened.on(
            "request", lambda r: r.url.startswith("http://localhost:") or problems.append(r.url)
        )
        expect.set_options(timeout=30_000)
        yield opened
        browser.close()
    assert not problems


def name_gesture(page, name):
    page.get_by_label("Gesture name").fill(name)
    page.get_by_role("button", name="Add").click()
    expect(page.locator("#chosen")).to_have_text(name)


def upload(page, files, total):
    page.locator("#files").set_input_files(files)
    expect(page.locator("#examples li")).to_have_count(total)


def screenshot(page, name):
    if folder := os.environ.get("GMAE_SCREENSHOTS"):
        page.screenshot(path=f"{folder}/{name}.png")


def test_capture_upload_train_test_download_deploy_and_restart(page, tmp_path):
    guns = [handshape("|ooo", seed, thumb="wide") for seed in range(8)]
    video = save_video(tmp_path / "camera.mp4", [(rgb, n / 8) for n, rgb in enumerate(guns)])
    with gmae_up(tmp_path, f"source:={video}") as up:
        namespace = up.probe.get_namespace()
        with studio(tmp_path / "project", namespace) as address:
            page.goto(address)
            name_gesture(page, "gun")
            page.get_by_label("Camera").select_option(f"{namespace}/camera/image_raw")
            page.get_by_role("button", name="Capture").click()
            expect(page.locator("#examples li")).to_have_count(5)
            up.probe.until(lambda: "studio" in up.probe.state.reason)
            upload(page, [save_photo(tmp_path / "wall.png", np.zeros((99, 99, 3), np.uint8))], 6)
            page.locator("#examples li", has_text="no hand found").get_by_label(
                "Delete example"
            ).click()
            expect(page.locator("#examples li")).to_have_count(5)

            name_gesture(page, NAME)
            page.get_by_label("Camera").select_option("webcam")
            page.get_by_role("button", name="Capture").click()
            expect(page.locator("#examples li")).to_have_count(5)
            page.get_by_label("Camera").select_option("")
            page.get_by_role("button", name="Train", exact=True).click()
            expect(page.locator("#progress")).to_be_visible()
            expect(page.locator("#confusion")).to_contain_text(NAME, **LONG)
            page.get_by_label("Camera").select_option("webcam")
            expect(page.get_by_label("Live result")).to_have_text(NAME)
            screenshot(page, "handshapes")

            with page.expect_download() as download:
                page.get_by_role("link", name="Download").click()
            zipfile.ZipFile(download.value.path()).extractall(tmp_path)
            assert {"gun", NAME, "open_palm"} <= set(HandshapeModel(tmp_path / "handshape").labels)
            page.get_by_role("button", name="Deploy").click()
            expect(page.get_by_role("alert")).to_contain_text("Deployed")
            up.probe.until(lambda: "gun" in up.probe.seen)
            page.goto("about:blank")
    with studio(tmp_path / "project", namespace) as address:
        page.goto(address)
        expect(page.locator("#gestures .name")).to_have_text(["gun", NAME])
        page.get_by_role("button", name="Deploy").click()
        expect(page.get_by_role("alert")).to_contain_text("handshape_node is not running")


def test_motions_are_recorded_uploaded_and_trained(page, tmp_path, clip_folders):
    with studio(tmp_path / "project", "nobody") as address:
        page.goto(address)
        page.get_by_role("button", name="Motions").click()
        for label in ("across", "вниз"):
            name_gesture(page, label)
            upload(page, sorted((clip_folders / label).iterdir()), 5)
        name_gesture(page, "none")
        page.get_by_label("Camera").select_option("webcam")
        page.get_by_role("button", name="Record").click()
        expect(page.locator("#examples li")).to_have_count(1)
        page.get_by_label("Camera").select_option("")
        page.get_by_label("Keep the built-in gestures").uncheck()
        page.get_by_role("button", name="Train", exact=True).click()
        expect(page.locator("#result")).to_be_visible(**LONG)
        assert page.locator("#accuracy").inner_text() == "100%"
        screenshot(page, "motions")
