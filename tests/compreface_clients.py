"""Runs CompreFace's Python SDK against a release build, and replays the requests of double-take and Viseron.

Usage, after `cargo build --release`: compreface_clients.py SHARED_FOLDER
"""

import io
import os
import secrets
import sys
import tempfile
from pathlib import Path

import requests
from compreface import CompreFace
from PIL import Image
from serving import server

KEY = secrets.token_urlsafe()


def sdk(compreface: CompreFace, first: list[str], second: list[str]) -> None:
    recognition = compreface.init_face_recognition(KEY)
    faces, subjects = recognition.get_face_collection(), recognition.get_subjects()
    options = {"limit": 0, "det_prob_threshold": 0.8, "face_plugins": "age,gender,landmarks", "status": True}

    assert subjects.add("Ann Lee") == {"subject": "Ann Lee"} and subjects.add("Ann Lee")["code"] == 43
    added = [faces.add(photo, "Ann Lee", {"det_prob_threshold": 0.8}) for photo in first[:2]]
    assert faces.list()["faces"] == added
    assert subjects.update("Ann Lee", "Ann") == {"updated": True} and subjects.list() == {"subjects": ["Ann"]}

    reply = recognition.recognize(first[2], options | {"prediction_count": 2})
    (face,) = reply["result"]
    assert face["subjects"][0]["subject"] == "Ann" and face["subjects"][0]["similarity"] >= 0.9
    assert len(face["landmarks"]) == 5 and "age" not in face and face["execution_time"] and reply["plugins_versions"]
    assert compreface.init_face_detection(KEY).detect(first[2], options)["result"][0]["box"] == face["box"]
    for photo, is_ann in ((first[2], True), (second[0], False)):
        by_id = faces.verify(photo, added[0]["image_id"], options)["result"][0]
        by_photo = compreface.init_face_verification(KEY).verify(first[0], photo, options)["result"][0]
        for answer in (by_id, by_photo["face_matches"][0]):
            assert answer["similarity"] >= 0.9 if is_ann else answer["similarity"] < 0.4

    assert faces.delete(added[0]["image_id"]) == added[0] | {"subject": "Ann"}
    assert faces.delete_all("Ann") == {"deleted": 1}
    for name in ("Bob", "Cy"):
        subjects.add(name)
    assert subjects.delete("Bob") == {"subject": "Bob"} and subjects.delete_all() == {"deleted": 1}


def viseron(compreface: CompreFace, first: list[str], second: list[str]) -> None:
    """It trains by deleting and adding, sends bytes, and reads the first subject without looking."""
    recognition = compreface.init_face_recognition(KEY)

    def best(photo: str) -> dict[str, float | str]:
        subject: dict[str, float | str] = recognition.recognize(Path(photo).read_bytes())["result"][0]["subjects"][0]
        return subject

    assert best(first[0]) == {"subject": "unknown", "similarity": 0}
    for _ in range(2):
        recognition.get_face_collection().delete_all("ann")
        assert "message" not in recognition.get_face_collection().add(first[0], "ann")
    assert best(first[1])["subject"] == "ann" and float(best(first[1])["similarity"]) >= 0.5
    assert float(best(second[0])["similarity"]) < 0.5


def double_take(url: str, person: list[str]) -> None:
    """It sends `undefined` for an unset option, and takes only code 28 for a picture without a face."""

    def call(method: str, route: str, photo: bytes | None = None) -> requests.Response:
        files = {"file": ("snapshot.jpg", photo)} if photo else None
        return requests.request(method, f"{url}/api/v1/recognition/{route}", headers={"x-api-key": KEY}, files=files)

    recognize, (known, later) = "recognize?face_plugins=undefined&det_prob_threshold=0.8", person[:2]
    assert call("POST", "faces?subject=Bob", Path(known).read_bytes()).status_code == 201
    (face,) = call("POST", recognize, Path(later).read_bytes()).json()["result"]
    assert face["subjects"][0]["subject"] == "Bob" and face["subjects"][0]["similarity"] >= 0.6
    assert all(isinstance(face["box"][edge], int) for edge in ("x_min", "y_min", "x_max", "y_max"))
    empty = io.BytesIO()
    Image.new("RGB", (640, 480), "grey").save(empty, "JPEG")
    assert call("POST", recognize, empty.getvalue()).json()["code"] == 28
    assert call("DELETE", "faces?subject=Bob").json() == {"deleted": 1}


def main() -> None:
    shared = Path(sys.argv[1]).resolve()
    os.environ["FACESPAN_API_KEY"] = KEY
    first, second = (sorted(map(str, person.iterdir())) for person in sorted((shared / "data/caltech").iterdir())[:2])
    with tempfile.TemporaryDirectory() as folder, server(Path(folder), shared) as url:
        compreface = CompreFace(*url.rsplit(":", 1))
        sdk(compreface, first, second)
        viseron(compreface, first, second)
        double_take(url, second)
    print("The SDK, Viseron and double-take got what they read.")


if __name__ == "__main__":
    main()
