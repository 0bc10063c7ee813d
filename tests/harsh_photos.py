"""What the patches add to the embedding where the light is hard."""

import math
import os
import re
from pathlib import Path

import requests

EYES = {"eyes": "[[33.6, 46.08], [134.4, 46.08]]"}


def light_angle(file: Path) -> float:
    """Degrees between the lamp and the camera, which a Yale B file has in its name."""
    found = re.search(r"A([+-]\d+)E([+-]\d+)", file.name)
    if not found:
        return math.nan
    azimuth, elevation = (math.radians(int(degrees)) for degrees in found.groups())
    return math.degrees(math.acos(math.cos(azimuth) * math.cos(elevation)))


def harsh_misses(shared: Path, url: str) -> tuple[int, int, int]:
    """Yale B crops sent as photos, enrolled within 25 degrees and probed singly from beyond 50.

    Returns the misses of both features, those of the embedding alone, and the number of probes.
    """
    session, gallery = requests.Session(), f"{url}/v1/galleries/harsh-photos"
    session.headers["Authorization"] = f"Bearer {os.environ['FACESPAN_API_KEY']}"
    session.put(gallery, json={}).raise_for_status()

    def post(route: str, files: list[Path]) -> requests.Response:
        return session.post(f"{gallery}/{route}", files=[("images", file.read_bytes()) for file in files], data=EYES)

    people = {folder.name: sorted(folder.iterdir()) for folder in sorted((shared / "data/yale-b").iterdir())}
    for person, files in people.items():
        post(f"subjects/{person}/images", [file for file in files if light_angle(file) <= 25.5]).raise_for_status()
    harsh = [(person, file) for person, files in people.items() for file in files if light_angle(file) > 50][::2]
    fused, alone = (
        sum(post(route, [file]).json().get("match") != person for person, file in harsh)
        for route in ("identify", "identify?feature=embedding")
    )
    return fused, alone, len(harsh)
