"""What every benchmark needs: timing, peers, public data and tables."""

import json
import os
import subprocess
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
DATA = Path(os.environ.get("TRAJLAB_SHARED", HERE.parents[1] / "shared")) / "data"


def best_time(work: Callable[[], object], repeats: int = 3) -> float:
    """The shortest of several runs, in seconds, so that compiling is left out."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def run_peer(script: str, *arguments: object) -> Any:
    """Run `peers/<script>` in the peers' environment; it prints JSON as its last line."""
    python = Path(os.environ["TRAJLAB_PEERS"]) / "bin" / "python"
    output = subprocess.check_output(
        [python, HERE / "peers" / script, *map(str, arguments)],
        env={"HOME": str(Path.home()), "PATH": os.defpath},
        text=True,
    )
    return json.loads(output.splitlines()[-1])


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A Markdown table, printed row by row as the results come."""
    print("| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|", flush=True)
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
