"""How a file is read. Whatever is left unset is found from the file."""

from textfs_gui.engine.core.settings import Choice, Settings, setting


class Quoting(Choice):
    DOUBLE = "double", 'Double quotes ("")'
    BACKSLASH = "backslash", 'Double quotes with backslashes (\\")'
    SINGLE = "single", "Single quotes"
    NONE = "none", "None"


class ReadSettings(Settings):
    text: tuple[str, ...] = setting(
        (), "Text", "The column that holds the documents; several are joined in order.", unset="Automatic"
    )
    label: str | None = setting(
        None, "Label", "The column that holds each document's class.", unset="Automatic"
    )
    sheet: str | None = setting(None, "Sheet", "The sheet of a workbook to read.", unset="Automatic")
    encoding: str | None = setting(
        None,
        "Encoding",
        "How the file stores its letters, such as utf-8 or cp1252; set it if accents look wrong.",
        advanced=True,
        unset="Automatic",
    )
    separator: str | None = setting(
        None,
        "Separator",
        "The character between columns, or “tab” or “space”; “none” reads one text a line.",
        advanced=True,
        unset="Automatic",
    )
    quoting: Quoting | None = setting(
        None,
        "Quoting",
        "The marks around cells that contain a separator or a line break.",
        advanced=True,
        unset="Automatic",
    )
    header_row: int | None = setting(
        None,
        "Header row",
        "The row that names the columns, counted from 1; 0 means that there is none.",
        advanced=True,
        unset="Automatic",
        ge=0,
    )
    rename: tuple[tuple[str, str], ...] = setting(
        (),
        "Rename classes",
        "Pairs of a label in the file and its new name; labels given the same name become one class.",
        advanced=True,
    )
    drop: tuple[str, ...] = setting(
        (), "Drop classes", "Labels in the file whose documents are left out.", advanced=True
    )

    def reads_like(self, other: "ReadSettings") -> bool:
        """Whether both give the same table, so that the file need not be read again."""
        layout = ("sheet", "encoding", "separator", "quoting", "header_row")
        return all(getattr(self, name) == getattr(other, name) for name in layout)

    def after(self, earlier: "ReadSettings") -> "ReadSettings":
        """These settings, less the choices kept from `earlier` that have lost their meaning."""
        if self.sheet != earlier.sheet:
            return ReadSettings(sheet=self.sheet)
        if (self.separator, self.header_row) != (earlier.separator, earlier.header_row):
            return self.changed(text=(), label=None, rename=(), drop=())
        if earlier.label is not None and self.label != earlier.label:
            return self.changed(rename=(), drop=())
        return self
