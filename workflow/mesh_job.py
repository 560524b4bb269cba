"""What the Snakefile needs to know of the user's config, the plan and the finished pieces."""

import json
import os
import re
import shlex
import shutil
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

from snakemake.exceptions import WorkflowError

REQUIRED_KEYS = ["flags", "folder", "out"]
KEYS = [*REQUIRED_KEYS, "record", "preview", "rasputin"]

# Files, each with the flag of `pieces stitch` that writes it.
Outputs = dict[Path, str]


@dataclass
class Plan:
    digest: str
    inputs: list[Path]
    # By the piece's id.
    memory_mb: dict[str, int]


@lru_cache(maxsize=1)
def parse_plan(path: Path, _modified: int) -> Plan:
    plan = json.loads(path.read_bytes())
    inputs = [path.parent / source["path"] for source in plan["inputs"]]
    return Plan(plan["digest"], inputs, {piece["id"]: piece["memory_mb"] for piece in plan["pieces"]})


def changed_since(path: Path, nanoseconds: int) -> bool:
    """Also true of what cannot be looked at, such as a web address."""
    # Unlike the modification time, this is new when an older file is moved, unzipped or copied into place.
    return not path.exists() or path.stat().st_ctime_ns > nanoseconds


def stitches_by_rule(folder: Path, config: dict[str, Any]) -> dict[str, Outputs]:
    """A .pvtu is written alone and in little memory, so it has a job of its own."""
    stitches: dict[str, Outputs] = {}
    for name in config["out"] if isinstance(config["out"], list) else [config["out"]]:
        path = folder / str(name)
        stitches.setdefault("index" if path.suffix.lower() == ".pvtu" else "stitch", {})[path] = "--out"
    if len(stitches.get("index", {})) > 1:
        raise WorkflowError("The config's out has more than one .pvtu. Keep one.")
    if config.get("preview") and "stitch" not in stitches:
        raise WorkflowError("A preview needs the whole mesh. Add another format than .pvtu to the config's out.")
    described = stitches.get("stitch") or stitches["index"]
    described |= {folder / str(config[key]): f"--{key}" for key in ("record", "preview") if config.get(key)}
    return stitches


@dataclass
class MeshJob:
    rasputin: str
    flags: list[str]
    folder: Path
    stitches: dict[str, Outputs]

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "MeshJob":
        if missing := [key for key in REQUIRED_KEYS if not config.get(key)]:
            raise WorkflowError(f"The config lacks {', '.join(missing)}. Give --configfile a copy of example.yaml.")
        if unknown := [key for key in config if key not in KEYS]:
            raise WorkflowError(f"The config has unknown keys: {', '.join(unknown)}. It takes {', '.join(KEYS)}.")
        folder, flags = Path(str(config["folder"])), config["flags"]
        try:
            words = [str(word) for word in flags] if isinstance(flags, list) else shlex.split(str(flags))
        except ValueError as error:
            raise WorkflowError(f"The config's flags cannot be split into words: {error}.") from None
        stitches = stitches_by_rule(folder, config)
        if any(brace in str(path) for path in chain(*stitches.values()) for brace in "{}"):
            raise WorkflowError("Snakemake takes braces for wildcards. Choose a folder and outputs without them.")
        # Snakemake hands paths to a cluster's shell as Python literals, which a shell does not always read alike.
        if "\\" in repr(str(folder)) or re.match(r'".*[$`]', repr(str(folder))):
            raise WorkflowError(f"Snakemake cannot quote the folder {folder} for a cluster. Choose a plainer name.")
        return cls(os.path.expanduser(config.get("rasputin", "rasputin")), words, folder, stitches)

    @property
    def request(self) -> Path:
        return self.folder / "plan.request"

    @property
    def plan(self) -> Path:
        return self.folder / "plan.json"

    @property
    def digests(self) -> Path:
        return self.folder / "plan.digest"

    @property
    def pieces(self) -> Path:
        return self.folder / "plan.pieces"

    @property
    def results(self) -> list[str]:
        return [str(path) for outputs in self.stitches.values() for path in outputs]

    def read_plan(self) -> Plan:
        return parse_plan(self.plan, self.plan.stat().st_mtime_ns)

    def watched(self) -> Iterator[Path]:
        """What the plan was made from, and the folders where a new tile or sidecar could appear."""
        inputs = self.read_plan().inputs
        yield from inputs
        yield from {path.parent for path in inputs}
        for word in self.flags:
            yield from (Path(folder) for folder, _, _ in os.walk(word.removeprefix("--dem=")))
        yield Path(shutil.which(self.rasputin) or self.rasputin)

    def is_planned(self) -> bool:
        try:
            asked = self.request.stat().st_mtime_ns
            same_flags = json.loads(self.request.read_bytes())["flags"] == self.flags
            return same_flags and not any(changed_since(path, asked) for path in self.watched())
        except (FileNotFoundError, json.JSONDecodeError):
            return False

    def renew_request(self) -> None:
        """Rewrites the checkpoint's one input if the plan may be stale: only the plan knows the real inputs."""
        if not self.is_planned():
            self.folder.mkdir(parents=True, exist_ok=True)
            # With the time, because Snakemake overlooks a newer file that has the same bytes.
            self.request.write_text(json.dumps({"flags": self.flags, "time": time.time()}))

    def refuse_to_replace_inputs(self) -> None:
        """Snakemake deletes a job's outputs first, so rasputin's own check would come too late."""
        inputs = {path.resolve() for path in [*self.read_plan().inputs, self.plan]}
        for path in self.results:
            if Path(path).resolve() in inputs:
                raise WorkflowError(f"{path} is an input. Give the output another name in the config.")

    def stitch_memory_mb(self, inputs: Iterable[str]) -> int:
        per_triangle = 200 if any(path.suffix.lower() in (".csv", ".gpkg") for path in self.stitches["stitch"]) else 110
        triangles = columns = 0
        for path in map(Path, inputs):
            if path.parent == self.pieces and path.suffix == ".json":
                record = json.loads(path.read_bytes())
                triangles += record["triangles"]
                columns = max(columns, record["columns"])
        return 500 + triangles * (per_triangle + 8 * columns) // 10**6
