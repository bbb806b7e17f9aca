"""What the benchmarks share: time, memory and a line of output."""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path


def fastest(work, repeats=3):
    """Return the fastest of a few runs, in seconds, and what the work returned."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        outcome = work()
        seconds.append(time.perf_counter() - start)
    return min(seconds), outcome


def peak_megabytes():
    """Of this program alone: getrusage would include its parent's peak from before the start."""
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def apart(work, *arguments):
    """In a new process, so that nothing is left from what ran before."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def _two_figures(value):
    rounded = float(f"{value:.2g}")
    return f"{rounded:,.0f}" if rounded >= 10 else f"{rounded:g}"


def duration(seconds):
    for unit, factor in (("s", 1), ("ms", 1e3)):
        if seconds * factor >= 1:
            return f"{_two_figures(seconds * factor)} {unit}"
    return f"{_two_figures(seconds * 1e6)} µs"


def times(ratio):
    return f"{_two_figures(ratio)}×"


def verdict(met):
    return "met" if met else "MISSED"


def compare(what, ours, peer, peer_name, target):
    """Print our seconds beside a peer's, and whether the ratio reaches the target."""
    print(
        f"{what}: {duration(ours)}, {peer_name} {duration(peer)}: {times(peer / ours)} "
        f"(target {times(target)}, {verdict(peer / ours >= target)})",
        flush=True,
    )
