"""What every workload needs: a scratch folder, the programs, and a clock."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from string import Template

WORK = Path(__file__).parent / "work"


@dataclass
class Times:
    """In seconds."""

    ours: float
    theirs: float

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours


# A workload prepares its folders, and gives what times one round in them.
Round = Callable[[], Times]


@dataclass
class Finished:
    seconds: float
    output: str


def filled(name: str, /, **values: object) -> str:
    """A file of `work/`, with a value for each of its `$names`."""
    return Template((WORK / name).read_text()).substitute(values)


def write(folder: Path, files: dict[str, str]) -> Path:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


@dataclass
class Bench:
    binary: Path
    peers: Path
    scratch: Path

    def run(self, folder: Path, *command: object) -> Finished:
        """Stops the benchmark if the command fails."""
        environment = {"DOCSITE_ADAPTER": "gpu", **os.environ}
        environment["MESA_SHADER_CACHE_DISABLE"] = "true"
        environment["NUMBA_CACHE_DIR"] = str(self.scratch / "numba")
        # A notebook's kernel is whichever `python` comes first.
        environment["PATH"] = f"{self.peers / 'bin'}{os.pathsep}{environment['PATH']}"
        words = [str(word) for word in command]
        began = time.perf_counter()
        try:
            ended = subprocess.run(words, cwd=folder, env=environment, capture_output=True, text=True)
        except FileNotFoundError:
            sys.exit(f"`{words[0]}` is not installed")
        seconds = time.perf_counter() - began
        if ended.returncode != 0:
            sys.exit(f"`{' '.join(words)}` failed:\n{ended.stdout[-2000:]}{ended.stderr[-2000:]}")
        return Finished(seconds, ended.stdout)

    def docsite(self, project: Path, *arguments: str) -> Finished:
        return self.run(project, self.binary, *arguments)

    def python(self, *packages: str) -> Path:
        """The interpreter of the peers' environment, once that has these packages."""
        python = self.peers / "bin/python"
        if not python.exists():
            self.run(self.scratch, sys.executable, "-m", "venv", self.peers)
        self.run(self.scratch, python, "-m", "pip", "install", "--quiet", *packages)
        return python
