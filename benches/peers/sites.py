"""Whole builds, beside mkdocs-jupyter and Hugo."""

import itertools
import json
import shutil
from pathlib import Path

from timing import Bench, Round, Times, filled, write

FEW = 20
MANY = 1000
IN_A_FOLDER = 50
NOTEBOOK_TOOLS = ["mkdocs-material", "mkdocs-jupyter", "ipykernel", "numpy", "matplotlib"]
MKDOCS = """site_name: Rods
theme: { name: material, font: false }
plugins:
  - search
  - mkdocs-jupyter: { execute: true, allow_errors: false, cache: false }
"""


def of_law(name: str, number: int, nudge: float = 0) -> str:
    """Each law has a stretch of its own, so that no two share a shader."""
    return filled(name, number=number, stretch=repr(1 + (number + nudge) / 8192))


def law_files(number: int, nudge: float = 0) -> dict[str, str]:
    stem = f"laws/shelf{number // IN_A_FOLDER}/rod{number}"
    return {f"{stem}.{ending}": of_law(f"rod.{ending}", number, nudge) for ending in ["trait", "md"]}


def laws(bench: Bench, count: int) -> Path:
    project = write(bench.scratch / "docsite", {"docsite.json": "{}"})
    for number in range(count):
        write(project, law_files(number))
    return project


def notebook(number: int) -> str:
    def cell(index: int, source: str) -> dict[str, object]:
        blank = {"metadata": {}, "outputs": [], "execution_count": None}
        return {"cell_type": "code", "id": f"cell-{index}", "source": source.strip(), **blank}

    cells = [cell(*numbered) for numbered in enumerate(of_law("rod.py.in", number).split("# %%"))]
    kernel = {"name": "python3", "language": "python", "display_name": "Python 3"}
    return json.dumps({"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 5})


def notebooks(bench: Bench, count: int) -> Path:
    files = {f"docs/rod{number}.ipynb": notebook(number) for number in range(count)}
    return write(bench.scratch / "mkdocs", {"mkdocs.yml": MKDOCS, **files})


def hugo_site(bench: Bench, pages: list[str], highlighting: str) -> Path:
    """With the least template that shows a page."""
    files = {
        "hugo.toml": f"[markup.highlight]\n{highlighting}\n",
        "layouts/_default/single.html": "<!doctype html><title>{{ .Title }}</title>{{ .Content }}",
    }
    for number, page in enumerate(pages):
        files[f"content/page{number}.md"] = f"---\ntitle: Page {number}\n---\n{page}"
    return write(bench.scratch / "hugo", files)


def from_nothing(bench: Bench, project: Path) -> float:
    for made in [".docsite", "site"]:
        shutil.rmtree(project / made, ignore_errors=True)
    return bench.docsite(project, "build").seconds


def cold(bench: Bench) -> Round:
    python = bench.python(*NOTEBOOK_TOOLS)
    ours = laws(bench, FEW)
    theirs = notebooks(bench, FEW)
    return lambda: Times(from_nothing(bench, ours), bench.run(theirs, python, "-m", "mkdocs", "build").seconds)


def edit(bench: Bench) -> Round:
    python = bench.python(*NOTEBOOK_TOOLS)
    ours = laws(bench, FEW)
    theirs = notebooks(bench, 1)
    bench.docsite(ours, "build")
    edits = itertools.count(2)

    def one_round() -> Times:
        write(ours, law_files(7, nudge=1 / next(edits)))
        return Times(bench.docsite(ours, "build").seconds, bench.run(theirs, python, "-m", "mkdocs", "build").seconds)

    return one_round


def rebuild(bench: Bench) -> Round:
    ours = laws(bench, MANY)
    theirs = hugo_site(bench, [of_law("rod.md", number) for number in range(MANY)], "codeFences = false")
    bench.run(theirs, "hugo")
    bench.docsite(ours, "build")
    return lambda: Times(bench.docsite(ours, "build").seconds, bench.run(theirs, "hugo").seconds)


def library(bench: Bench) -> Round:
    def module(number: int) -> str:
        functions = (filled("fade.wgsl.in", name=f"fade{number}_{part}", gain=f"{part}.{number}") for part in range(5))
        return "#import easing::ease\n\n" + "\n".join(functions)

    modules = [module(number) for number in range(MANY)]
    files = {f"engine/shelf{number // IN_A_FOLDER}/fade{number}.wgsl": text for number, text in enumerate(modules)}
    files["engine/easing.wgsl"] = "#define_import_path easing\nfn ease(t: f32) -> f32 { return t * (2.0 - t); }\n"
    files["docsite.json"] = json.dumps({"shaders": {"engine": "engine"}})
    ours = write(bench.scratch / "docsite", files)
    listed = json.loads(bench.docsite(ours, "functions", "--format", "json").output)["functions"]
    if sum(function["callable"] for function in listed) != 5 * MANY + 1:
        raise SystemExit("docsite did not compile every function")
    # Hugo 0.111 has no lexer for WGSL, and Rust's is the nearest.
    theirs = hugo_site(bench, [f"```rust\n{text}```\n" for text in modules], "noClasses = false")
    return lambda: Times(from_nothing(bench, ours), bench.run(theirs, "hugo").seconds)
