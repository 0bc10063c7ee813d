"""A video for Chromium's fake camera: a face that sits in the console's guide while the light moves."""

from collections.abc import Sequence
from pathlib import Path

from PIL import Image

SIZE = (640, 480)
GUIDE_SIZE = (189, 216)
GUIDE_CORNER = (226, 132)
# A white strip down the picture's left side shows whether a frame was mirrored.
STRIP = (0, 0, 40, 480)


def record(faces: Sequence[Path], video: Path) -> None:
    width, height = SIZE
    with video.open("wb") as file:
        file.write(f"YUV4MPEG2 W{width} H{height} F5:1 Ip A1:1 C420jpeg\n".encode())
        for face in faces:
            frame = Image.new("L", SIZE, 40)
            frame.paste(255, STRIP)
            frame.paste(Image.open(face).resize(GUIDE_SIZE), GUIDE_CORNER)
            video_levels = frame.point(lambda grey: 16 + grey * 219 // 255)
            file.write(b"FRAME\n" + video_levels.tobytes() + b"\x80" * (width * height // 2))
