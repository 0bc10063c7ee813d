"""Holds a release build to its accuracy limits on real faces.

Usage, after `cargo build --release`: real_faces.py SHARED_FOLDER
"""

import ast
import os
import secrets
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from serving import server


@dataclass(frozen=True)
class Check:
    """Limits, in percent, on the figures of one protocol of accuracy.py."""

    dataset: str
    protocol: str
    at_least: dict[str, float] = field(default_factory=dict)
    at_most: dict[str, float] = field(default_factory=dict)

    def misses(self, figures: dict[str, float]) -> list[str]:
        low = [f"{name} is under {limit}" for name, limit in self.at_least.items() if not figures[name] >= limit]
        high = [f"{name} is over {limit}" for name, limit in self.at_most.items() if not figures[name] <= limit]
        return low + high


CHECKS = [
    Check("yale-b", "lights-3", at_least={"rank1": 100}, at_most={"fnmr": 0}),
    Check("yale-b", "lights-1", at_most={"fnmr": 0.7}),
    Check("yale-b", "harsh-1", at_most={"fnmr": 3}),
    Check("yale-b", "shifted-3", at_least={"rank1": 100}, at_most={"fnmr": 0.5}),
    Check("yale-b", "covered-named-3", at_least={"accepted": 95}, at_most={"fnmr": 1}),
    Check("yale-b", "covered-3", at_least={"accepted": 90}, at_most={"fnmr": 1.5}),
    *(
        Check(dataset, protocol, at_least={"accepted": accepted}, at_most={"strangers_accepted": 1})
        for dataset in ("yale-b", "pie-illum", "pie-lights")
        for protocol, accepted in (("strangers-3", 98), ("strangers-1", 90))
    ),
    Check("pie-illum", "paper-10", at_most={"far_at_zero_frr": 0}),
    Check("pie-illum", "paper-karcher", at_most={"far_at_zero_frr": 0}),
    Check("pie-lights", "paper-10", at_most={"far_at_zero_frr": 0}),
    Check("pie-lights", "paper-karcher", at_most={"far_at_zero_frr": 0}),
    *(
        check
        for dataset in ("caltech", "orl")
        for check in (
            Check(dataset, "photos-3", at_least={"rank1": 100}, at_most={"fnmr": 2}),
            Check(dataset, "photos-1", at_least={"rank1": 99}, at_most={"fnmr": 12}),
            Check(dataset, "photos-strangers-3", at_least={"accepted": 95}, at_most={"strangers_accepted": 1}),
        )
    ),
]


def measure(shared: Path, url: str, check: Check) -> dict[str, float]:
    tool, dataset = shared / "tools/accuracy.py", shared / "data" / check.dataset
    line = subprocess.check_output([sys.executable, tool, dataset, check.protocol, "--url", url], text=True)
    figures: dict[str, float] = ast.literal_eval(line[line.index("{") :])
    return figures


def main() -> int:
    shared = Path(sys.argv[1]).resolve()
    os.environ["FACESPAN_API_KEY"] = secrets.token_urlsafe()
    failed = False
    with tempfile.TemporaryDirectory() as folder, server(Path(folder), shared) as url:
        for check in CHECKS:
            figures = measure(shared, url, check)
            misses = check.misses(figures)
            verdict = f"FAILED: {', '.join(misses)}" if misses else "ok"
            print(f"{check.dataset:11} {check.protocol:19} {figures} {verdict}", flush=True)
            failed |= bool(misses)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
