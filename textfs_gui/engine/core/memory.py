"""Refusing work that cannot fit, before it makes the computer swap or the system ends the process."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from textfs_gui.engine.core.errors import TextFSError

# Asking the system costs more than a job this small.
_ALWAYS_FITS = 32 << 20
_CONTAINER = Path("/sys/fs/cgroup")


def reserve_sparingly() -> None:
    """Arrow's allocator would claim a gigabyte as it loads, which counts against a `ulimit` though unused."""
    os.environ.setdefault("MIMALLOC_ARENA_RESERVE", "128MiB")


def free_bytes() -> int:
    """What this process can still allocate: the least that the computer, `ulimit` and a container leave."""
    import psutil

    room = [psutil.virtual_memory().available]
    if sys.platform == "linux":
        process = psutil.Process()
        used = process.memory_info()
        for kind, taken in ((psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)):
            if (cap := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
                room.append(cap - taken)
        for name in ("memory.max", "memory/memory.limit_in_bytes"):
            with suppress(OSError, ValueError):
                room.append(int((_CONTAINER / name).read_text()) - used.rss)
    return max(0, min(room))


def require_memory(needed: float, work: str, remedy: str) -> None:
    """Refuse `work`, such as "Counting the terms", unless `needed` more bytes are free."""
    if needed > _ALWAYS_FITS and needed > (free := free_bytes()):
        raise TextFSError(
            f"{work} needs about {_amount(needed)} of memory, and {_amount(free)} is free. {remedy}"
        )


def _amount(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"
