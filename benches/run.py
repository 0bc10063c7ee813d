"""Times facespan through HTTP, the command line and the library, beside its peers on the same cores.

Linux only. It needs GNU time and the packages of benches/requirements.txt; the full run also needs 30 GB of
disk, which it frees again. The tables and the plot are written to target/benchmark.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np
import peers
import report
from interfaces import Bench, read
from measures import Timings

ROOT = Path(__file__).resolve().parents[1]
# NumPy's bases for more subjects than this take over 30 GB.
MOST_FOR_NUMPY = 100_000
SLOWING_VARIABLES = {"OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"}


def build() -> dict[str, Path]:
    command = ["cargo", "build", "--release", "--bin=facespan", "--bench=library", "--message-format=json"]
    messages = map(json.loads, subprocess.check_output(command, cwd=ROOT).splitlines())
    return {line["target"]["name"]: Path(line["executable"]) for line in messages if line.get("executable")}


def arrange_sets(folder: Path, with_photos: bool, most: int) -> None:
    """Crops as they are, and photos as a camera would save them: in colour, with sensor noise, as JPEG."""
    crops = folder / "sets/crops"
    crops.mkdir(parents=True)
    for file in sorted((folder / "crops").iterdir())[:most]:
        shutil.copy(file, crops)
    for name, size, count in [("640x480", (640, 480), most), ("12-megapixel", (4000, 3000), 16)] * with_photos:
        (folder / "sets" / name).mkdir()
        noise = 3 * np.random.default_rng(0).standard_normal((size[1], size[0], 3), np.float32)
        for file in sorted((folder / "photos").iterdir())[:count]:
            tinted = np.asarray(cv2.imread(str(file))) * np.array([0.8, 0.95, 1.15], np.float32)
            photo = cv2.convertScaleAbs(cv2.resize(tinted, size) + noise)
            cv2.imwrite(str(folder / "sets" / name / f"{file.stem}.jpg"), photo, [cv2.IMWRITE_JPEG_QUALITY, 92])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="about two minutes: up to 10,000 subjects and 16 images")
    parser.add_argument("--models", type=Path, help="the folder of the models; without it, photos are left out")
    parser.add_argument("--peer-embedder", type=Path, help="SFace with float weights, to time OpenCV on the photos")
    parser.add_argument("--faces", type=Path, help="real aligned crops, a folder for each person, to measure recall on")
    parser.add_argument("--sizes", type=int, nargs="+", help="the gallery sizes, ascending")
    options = parser.parse_args()
    if os.environ.keys() & SLOWING_VARIABLES:
        environment = {name: value for name, value in os.environ.items() if name not in SLOWING_VARIABLES}
        os.execve(sys.executable, [sys.executable, *sys.argv], environment)

    sizes = options.sizes or ([100, 1000, 10_000] + ([] if options.quick else [30_000, 100_000, 1_000_000]))
    programs, timings = build(), Timings(budget=0.3 if options.quick else 0.75)
    output = ROOT / "target/benchmark"
    output.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=output) as name:
        folder = Path(name)
        bench = Bench(timings, programs["facespan"], programs["library"], folder, options.models)
        bench.call_library("samples", folder, "40" if options.quick else "90")
        arrange_sets(folder, options.models is not None, 16 if options.quick else 200)

        peers.geometry(timings, folder / "crops", folder)
        bench.call_library("geometry", folder)
        for kind in filter(lambda kind: options.peer_embedder and kind.name != "crops", (folder / "sets").iterdir()):
            detector = options.models / "face_detection_yunet_2023mar.onnx"
            peers.opencv_embed(timings, detector, options.peer_embedder, f"3 × {kind.name}", read(kind)[:3])
        bench.sets()
        for size in sizes:
            peers.faiss_scan(timings, size)
            if size <= MOST_FOR_NUMPY:
                peers.numpy_scan(timings, size)
        bench.galleries(sizes)
        recall = bench.call_library("recall", options.faces, str(min(sizes[-1], 100_000))) if options.faces else []

    tables = report.markdown(timings, recall)
    (output / "results.md").write_text(tables)
    report.plot(timings, sizes, output / "latency.svg")
    print(tables)


if __name__ == "__main__":
    main()
