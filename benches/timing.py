"""Time one whole process."""

import json
import os
import subprocess
import sys
import tempfile
import time
from typing import NamedTuple


class Run(NamedTuple):
    out: str
    seconds: float
    megabytes: float

    def lines(self) -> list[dict]:
        return [json.loads(line) for line in self.out.split("\n") if line.startswith("{")]


def run(*command: object, allowed: tuple[int, ...] = (0, 1), cache: str | None = None) -> Run:
    """The cache is empty unless one is named. Exit status 1 only means that some file could not be read."""
    with tempfile.NamedTemporaryFile() as usage, tempfile.TemporaryDirectory() as empty:
        timed = ["/usr/bin/time", "-f", "%M", "-o", usage.name, *map(str, command)]
        os.sync()
        start = time.perf_counter()
        done = subprocess.run(
            timed, capture_output=True, env={**os.environ, "XDG_CACHE_HOME": cache or empty}, check=False
        )
        seconds = time.perf_counter() - start
        if done.returncode not in allowed:
            sys.exit(f"{done.stderr[-600:].decode(errors='replace')}\nexit {done.returncode}: {command[:2]}")
        return Run(done.stdout.decode(errors="replace"), seconds, int(usage.read().split()[-1]) / 1024)
