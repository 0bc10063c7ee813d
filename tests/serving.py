"""The release build as a server, for the tests on real faces."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PROGRAM = ROOT / "target/release/facespan"


@contextmanager
def server(folder: Path, shared: Path) -> Iterator[str]:
    """Serves an empty database in `folder`, and yields its URL."""
    command = [str(PROGRAM), "serve", "--listen", "127.0.0.1:0", "--log-format", "json", "--offline"]
    command += ["--models", str(shared / "models")]
    log, variables = folder / "log", os.environ | {"XDG_CACHE_HOME": str(folder)}
    with log.open("w") as output, subprocess.Popen(command, cwd=folder, env=variables, stderr=output) as process:
        try:
            while not (lines := [line for line in log.read_text().splitlines() if '"listening"' in line]):
                if process.poll() is not None:
                    sys.exit(f"the server stopped:\n{log.read_text()}")
                time.sleep(0.05)
            yield json.loads(lines[0])["url"]
        finally:
            process.terminate()
