"""What is left to a worker so that the window can appear at once: heavy imports, and compiling kernels."""

import threading
from importlib.resources import files
from pathlib import Path

from textfs_gui.engine.core.progress import Progress

# Two threads that import the same packages can each meet the other's half-made modules.
_importing = threading.Lock()


def resource(name: str) -> Path:
    return Path(str(files("textfs_gui.resources") / name))


def import_everything(progress: Progress) -> None:
    """After this, no import that the GUI thread makes takes any time."""
    progress.report("Loading libraries")
    with _importing:
        import textfs_gui.ui.context_panel
        import textfs_gui.ui.pins_page
        import textfs_gui.ui.results.compare
        import textfs_gui.ui.results.details
        import textfs_gui.ui.results.panel
        import textfs_gui.ui.tabs.dataset.tab
        import textfs_gui.ui.tabs.ensemble.tab
        import textfs_gui.ui.tabs.filters.tab
        import textfs_gui.ui.tabs.search.tab  # noqa: F401
    progress.report("")


def warm_up(progress: Progress) -> None:
    """Take the usual first steps on a few texts, so that their kernels are ready when the user takes them."""
    import_everything(progress)
    from textfs_gui.engine.methods import warming

    for method in ("chi2", "forward"):
        progress.report("Compiling, which is slow only the first time")
        warming.warm_up(method, progress.quiet())
