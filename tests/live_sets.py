"""Probes of three webcam frames, where a live face is required."""

import os
from pathlib import Path

import requests


def live_sets(shared: Path, url: str) -> tuple[int, int, int, int]:
    """Enrols every third frame of each person's first sitting, and probes with all the other frames and the prints.

    Returns the live sets that were matched and their number, and then the same of the prints.
    """
    session, gallery = requests.Session(), f"{url}/v1/galleries/live-sets"
    session.headers["Authorization"] = f"Bearer {os.environ['FACESPAN_API_KEY']}"
    session.put(gallery, json={"liveness": "require-live"}).raise_for_status()

    def post(route: str, files: list[Path]) -> requests.Response:
        return session.post(f"{gallery}/{route}", files=[("images", file.read_bytes()) for file in files])

    sittings = {folder: sorted(folder.iterdir()) for folder in sorted(shared.glob("data/nuaa/*/*"))}
    for person in sorted({folder.parent for folder in sittings if folder.name.startswith("live")}):
        first = sittings[min(person.glob("live-*"))]
        post(f"subjects/{person.name}/images", first[::3]).raise_for_status()
        del first[::3]
    live, prints = [], []
    for folder, frames in sittings.items():
        for start in range(0, len(frames) - 2, 3):
            match = post("identify", frames[start : start + 3]).json().get("match")
            if folder.name.startswith("live"):
                live.append(match == folder.parent.name)
            else:
                prints.append(match is not None)
    return sum(live), len(live), sum(prints), len(prints)
