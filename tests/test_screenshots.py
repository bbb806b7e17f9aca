import os
import subprocess
import sys
from pathlib import Path

from PySide6.QtGui import QImage

DOCS = Path(__file__).parents[1] / "docs"


def test_the_script_makes_every_picture_of_the_manual(tmp_path):
    private = {name: str(tmp_path / "home") for name in ("XDG_DATA_HOME", "XDG_STATE_HOME")}
    command = [sys.executable, DOCS / "screenshots.py", tmp_path]
    subprocess.run(command, check=True, timeout=280, env=os.environ | private)
    made = list(tmp_path.glob("*.png"))
    assert {path.name for path in made} == {path.name for path in (DOCS / "images").iterdir()}
    assert {QImage(str(path)).size().toTuple() for path in made} == {(1280, 720)}
    assert len({path.read_bytes() for path in made}) == len(made)
