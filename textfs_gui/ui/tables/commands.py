"""What the menus can do with a table."""

from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QApplication

from textfs_gui.engine.core.progress import Progress
from textfs_gui.storage.tables import TABLE_WRITERS, save_table
from textfs_gui.ui.dialogs import ask_file_to_save
from textfs_gui.ui.session import Failed, Session
from textfs_gui.ui.tables.view import Table
from textfs_gui.ui.widgets.parts import Commands
from textfs_gui.ui.wording import counted

_BATCH = 50_000


def table_commands(session: Session, table: Table, failed: Failed) -> Commands:
    if not table.model.columns:
        return {}

    def find() -> None:
        table.find_box.setFocus()
        table.find_box.selectAll()

    commands: Commands = {
        "find": find,
        "select_all": table.view.selectAll,
        "export": lambda: _export(session, table, failed),
    }
    if "term" in table.model.table.column_names and table.view.selectionModel().hasSelection():
        commands["copy"] = lambda: _copy_terms(session, table, failed)
    return commands


def _export(session: Session, table: Table, failed: Failed) -> None:
    """The rows as they are found and sorted."""
    data = table.model.table.select([column.name for column in table.model.columns])
    rows = table.model.rows

    def chosen(path: Path) -> None:
        session.write(
            path,
            lambda: save_table(data if rows is None else data.take(rows), path),
            lambda: session.said.emit(f"Saved the table as {path}"),
            failed,
        )

    ask_file_to_save(table, "Export table", table.title.text(), dict.fromkeys(TABLE_WRITERS, "Table"), chosen)


def _copy_terms(session: Session, table: Table, failed: Failed) -> None:
    terms, rows, spans = table.model.table["term"], table.model.rows, table.selected_spans()

    def work(progress: Progress) -> tuple[str, int]:
        places = np.concatenate([np.arange(*span) for span in spans])
        chosen = terms.take(places if rows is None else rows[places])
        batches = (chosen.slice(start, _BATCH).to_pylist() for start in range(0, len(chosen), _BATCH))
        return "\n".join(map("\n".join, batches)), len(chosen)

    def done(outcome: tuple[str, int]) -> None:
        QApplication.clipboard().setText(outcome[0])
        session.said.emit(f"Copied {counted(outcome[1], 'term')}")

    session.jobs.start("copy", "Copying terms", work, done, failed)
