"""Spelling rows as text with Arrow, which is quick and releases the GIL, and writing them block by block."""

from collections.abc import Callable
from functools import partial
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc

from textfs_gui.engine.core.progress import Progress
from textfs_gui.engine.corpus.cells import TEXT

_BYTES_AT_ONCE = 1 << 21


def joined(*parts: object) -> pa.Array:
    """Numbers and texts side by side, as one text a row. A `str` serves every row; a null spreads."""
    texts = [pa.scalar(part, TEXT) if isinstance(part, str) else pc.cast(part, TEXT) for part in (*parts, "")]
    return pc.binary_join_element_wise(*texts)


def respelled(texts: pa.Array, pattern: str, change: Callable[[str], str]) -> pa.Array:
    """Only the texts that match are changed, so the many that need nothing never become Python's."""
    found = pc.match_substring_regex(texts, pattern)
    if not found.true_count:
        return texts
    return pc.replace_with_mask(
        texts, found, pa.array(map(change, texts.filter(found).to_pylist()), texts.type)
    )


def run_together(lines: pa.Array) -> pa.Buffer:
    """The bytes of what `joined` gave."""
    return lines.buffers()[2][: pc.sum(pc.binary_length(lines), min_count=0).as_py()]


def write_blocks(
    file: IO[bytes], rows: int, size: int, spell: Callable[[slice], bytes | pa.Buffer], progress: Progress
) -> None:
    """Write `rows` rows, of about `size` bytes in all. Blocks are spelled while earlier ones are written."""
    from textfs_gui.engine.core.kernels import in_parallel, thread_count

    step, at_once = max(rows * _BYTES_AT_ONCE // max(size, 1), 1), 2 * thread_count()
    blocks = [slice(start, start + step) for start in range(0, rows, step)]
    ready: list[Any] = []
    for first in range(0, len(blocks), at_once):
        progress.report("Saving", first * step, rows)
        # With nothing to write yet, a small file's one block needs no other thread.
        tasks: list[Callable[[], Any]] = [partial(file.writelines, ready)] if ready else []
        tasks += [partial(spell, block) for block in blocks[first : first + at_once]]
        ready = in_parallel(lambda task: task(), tasks)[bool(ready) :]
    file.writelines(ready)
