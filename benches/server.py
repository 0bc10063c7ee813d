"""A facespan server to time, and a client that adds as little as it can."""

import http.client
import json
import re
import socket
import subprocess
import time
from pathlib import Path
from typing import Any, Self

KEY = "a-key-for-the-benchmark-alone"


def multipart(**fields: list[bytes]) -> bytes:
    head = '--part-boundary\r\nContent-Disposition: form-data; name="{}"; filename="image"\r\n\r\n'
    parts = (head.format(name).encode() + file + b"\r\n" for name, files in fields.items() for file in files)
    return b"".join(parts) + b"--part-boundary--\r\n"


class Client:
    def __init__(self, port: int):
        self.connection = http.client.HTTPConnection("127.0.0.1", port)

    def send(self, method: str, path: str, body: bytes | None = None) -> bytes:
        kind = "multipart/form-data; boundary=part-boundary" if body and body.startswith(b"--") else "application/json"
        self.connection.request(method, path, body, {"Authorization": f"Bearer {KEY}", "Content-Type": kind})
        reply = self.connection.getresponse()
        content = reply.read()
        if reply.status >= 400:
            raise http.client.HTTPException(f"{method} {path}: {reply.status} {content[:500]!r}")
        return content

    def json(self, method: str, path: str, body: bytes | None = None) -> Any:
        return json.loads(self.send(method, path, body))

    def stage_seconds(self, stage: str) -> float:
        """The time that the server has spent in one stage of its pipeline."""
        metrics = self.send("GET", "/metrics").decode()
        found = re.search(rf'stage_duration_seconds_sum{{stage="{stage}"}} (\S+)', metrics)
        return float(found[1]) if found else 0


class Server:
    """Entering starts it and waits until it is ready."""

    def __init__(self, program: Path, database: Path, models: Path | None = None):
        with socket.create_server(("127.0.0.1", 0)) as spare:
            self.port: int = spare.getsockname()[1]
        self.environment = {"FACESPAN_API_KEY": KEY, "FACESPAN_URL": f"http://127.0.0.1:{self.port}"}
        self.command = [str(program), "serve", "--offline", f"--listen=127.0.0.1:{self.port}", f"--database={database}"]
        self.command += [f"--models={models}"] if models else []
        self.log = database.with_suffix(".log")

    def __enter__(self) -> Self:
        start = time.perf_counter()
        with self.log.open("w") as log:
            self.process = subprocess.Popen(self.command, env=self.environment, stderr=log)
        while self.process.poll() is None:
            try:
                Client(self.port).send("GET", "/readyz")
            except (OSError, http.client.HTTPException):
                time.sleep(0.005)
            else:
                self.ready_after = time.perf_counter() - start
                return self
        raise RuntimeError(f"the server stopped:\n{self.log.read_text()}")

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.process.wait()

    def peak_mb(self) -> float:
        """The peak of resident memory since the last call."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        Path(f"/proc/{self.process.pid}/clear_refs").write_text("5")
        return int(status.split("VmHWM:")[1].split()[0]) / 1024
