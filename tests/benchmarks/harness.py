"""What the benchmarks share: the corpora, a timer and a line of output."""

import sys
import time
from pathlib import Path

CORPORA = Path(__file__).resolve().parents[3] / "shared" / "corpora"


def corpus_path(name):
    path = CORPORA / f"{name}.csv"
    if not path.exists():
        sys.exit(f"This benchmark needs {name}.csv (columns text and label) in {CORPORA}.")
    return path


def fastest(work, repeats=3):
    """Return the fastest of a few runs, in seconds, and what the work returned."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        outcome = work()
        times.append(time.perf_counter() - start)
    return min(times), outcome


def duration(seconds):
    for unit, factor in (("s", 1), ("ms", 1e3)):
        if seconds * factor >= 1:
            return f"{seconds * factor:.3g} {unit}"
    return f"{seconds * 1e6:.3g} µs"


def compare(what, ours, peer, peer_name, target):
    """Print our seconds beside a peer's, and whether the ratio reaches the target."""
    ratio = peer / ours
    verdict = "met" if ratio >= target else "MISSED"
    shown = f"{ratio:,.0f}" if ratio >= 100 else f"{ratio:.3g}"
    print(
        f"{what}: {duration(ours)}, {peer_name} {duration(peer)}: {shown}× (target {target:,g}×, {verdict})",
        flush=True,
    )
