"""Long runs and sweeps, beside JAX, numba and numpy. Both sides work in binary32, and must give the same figure."""

import json
import math
import random
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from timing import WORK, Bench, Round, Times, filled, write

# Too few for rounding to have led the two sides apart.
FEW_STEPS = 20
ROWS = 65_536


@dataclass
class Result:
    seconds: float
    figure: float


def prove(bench: Bench, project: Path, page: str) -> Result:
    """The figure is the first that the page prints."""
    write(project, {"docsite.json": "{}", "laws/page.md": page})
    checked = bench.docsite(project, "check", "--no-cache", "--timeout", "600", "--format", "json")
    return Result(checked.seconds, json.loads(checked.output)["proofs"][0]["prints"][0]["values"][0])


def require_agreement(ours: float, theirs: float) -> None:
    if not math.isclose(ours, theirs, rel_tol=1e-3):
        raise SystemExit(f"docsite gives {ours}, and its peer {theirs}")


def stepping(bench: Bench, name: str, package: str, count: int) -> Round:
    """The time of `count` steps, without start-up or compiling.

    docsite's is that of a long run less that of a short one. The peer's script times itself once it has compiled.
    """
    python = bench.python(package)

    def one_round() -> Times:
        pages = [filled(f"{name}.md", steps=steps) for steps in [FEW_STEPS, FEW_STEPS + count]]
        short, long = [prove(bench, bench.scratch, page) for page in pages]
        printed = bench.run(bench.scratch, python, "-B", WORK / f"{name}.py", FEW_STEPS, count).output
        figure, seconds = map(float, printed.split())
        require_agreement(short.figure, figure)
        return Times(long.seconds - short.seconds, seconds)

    return one_round


def write_places(bench: Bench, places: Iterable[list[float]]) -> None:
    rows = "".join(",".join(f"{part:.5f}" for part in place) + "\n" for place in places)
    write(bench.scratch, {"laws/places.csv": "x [m],y [m],z [m]\n" + rows})


def steps(bench: Bench) -> Round:
    write(bench.scratch, {"laws/_rod.trait": filled("rod.trait", number=0, stretch="1.0")})
    return stepping(bench, "swing", "jax", 20_000)


def neighbours(bench: Bench) -> Round:
    draw = random.Random(0)
    write_places(bench, ([draw.uniform(-10, 10) for _ in "xyz"] for _ in range(ROWS)))
    return stepping(bench, "gas", "numba", 200)


def cloth(bench: Bench) -> Round:
    draw = random.Random(0)
    write_places(bench, ([knot % 256 / 64, knot // 256 / 64, draw.uniform(0, 0.01)] for knot in range(ROWS)))
    return stepping(bench, "cloth", "numba", 3000)


def sweep(bench: Bench) -> Round:
    python = bench.python("numpy")
    write(bench.scratch, {"laws/page.wgsl": filled("sweep.wgsl")})

    def one_round() -> Times:
        ours = prove(bench, bench.scratch, filled("sweep.md"))
        theirs = bench.run(bench.scratch, python, WORK / "sweep.py")
        require_agreement(ours.figure, float(theirs.output))
        return Times(ours.seconds, theirs.seconds)

    return one_round
