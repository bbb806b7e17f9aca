"""Drives the window as a person does: with the mouse and the keyboard, on what is visible."""

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QDialog, QFileDialog, QLineEdit

from textfs_gui.ui.charts.chart import Chart
from textfs_gui.ui.widgets.parts import Notice

MARKERS = {
    "fruit": ("apple", "pear", "plum"),
    "tool": ("saw", "drill", "hammer"),
    "bird": ("owl", "wren", "crow"),
}
LEFT = Qt.MouseButton.LeftButton
# Long enough for kernels to compile on a busy machine.
PATIENCE_MS = 240_000


class User:
    def __init__(self, qtbot, window):
        self.qtbot, self.window, self.session = qtbot, window, window.session
        self.crashes = []

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(self.crashes or condition()), timeout=PATIENCE_MS)

    def drawing(self):
        return any(chart.stale and chart.isVisible() for chart in self.window.findChildren(Chart))

    def wait(self):
        QTest.qWait(0)
        self.until(lambda: self.session.jobs.idle and not self.drawing())

    def click(self, caption, within=None, *, wait=True):
        (button,) = [
            button
            for button in (within or self.window).findChildren(QAbstractButton)
            if button.isVisible() and button.text().replace("&", "") == caption
        ]
        assert button.isEnabled(), f"{caption} is disabled"
        self.until(button.height)  # a new button has none until its layout has run
        QTest.mouseClick(button, LEFT)
        if wait:
            self.wait()

    def tab(self, title):
        bar = self.window.tabs.tabBar()
        QTest.mouseClick(bar, LEFT, pos=bar.tabRect(list(self.window.pages).index(title)).center())
        self.wait()
        return self.window.pages[title].body

    def keys(self, keys, *, wait=True):
        self.window.activateWindow()
        self.until(self.window.isActiveWindow)
        QTest.keySequence(self.window, keys)
        if wait:
            self.wait()

    def type(self, editor, text, *, wait=True):
        assert editor.isVisible()
        box = getattr(editor, "box", editor)
        box.setFocus()
        box.selectAll()
        QTest.keyClick(box, Qt.Key.Key_Delete)
        QTest.keyClicks(box, str(text))
        QTest.keyClick(box, Qt.Key.Key_Return)
        if wait:
            self.wait()

    def choose(self, editor, text):
        box = editor.box
        assert box.isVisible() and box.findText(text) >= 0
        QTest.mouseClick(box, LEFT)
        QTest.keyClick(box.view(), Qt.Key.Key_Home)
        for _ in range(box.findText(text)):
            QTest.keyClick(box.view(), Qt.Key.Key_Down)
        QTest.keyClick(box.view(), Qt.Key.Key_Return)
        assert box.currentText() == text
        self.wait()

    def dialog(self, kind=QDialog):
        (dialog,) = [dialog for dialog in self.window.findChildren(kind) if dialog.isVisible()]
        return dialog

    def name_file(self, path, *, wait=True):
        box = self.dialog(QFileDialog).findChild(QLineEdit, "fileNameEdit")
        box.selectAll()
        QTest.keyClicks(box, str(path))
        QTest.keyClick(box, Qt.Key.Key_Return)
        if wait:
            self.wait()

    def open(self, path, *, wait=True):
        """Skips the file dialog, which other tests go through."""
        self.window.open(path)
        if wait:
            self.wait()
        return self.window.pages["Dataset"].body

    def messages(self):
        return " ".join(notice.text for notice in self.window.findChildren(Notice) if notice.isVisible())

    def click_chart(self, chart, x, y=None):
        place = spot(chart, x, y)
        QTest.mouseMove(chart.plot.viewport(), place)
        QTest.mouseClick(chart.plot.viewport(), LEFT, pos=place)
        self.wait()

    def drag(self, chart, start_x, end_x):
        viewport, start, end = chart.plot.viewport(), spot(chart, start_x), spot(chart, end_x)
        QTest.mouseMove(viewport, start)
        QTest.mousePress(viewport, LEFT, pos=start)
        for step in (1, 2, 3):
            QTest.qWait(15)  # pyqtgraph ignores moves that come faster
            QTest.mouseMove(viewport, start + (end - start) * step / 3)
        QTest.mouseRelease(viewport, LEFT, pos=end)
        self.wait()

    def click_header(self, table, title):
        header = table.view.horizontalHeader()
        section = [column.title for column in table.model.columns].index(title)
        place = QPoint(header.sectionViewportPosition(section) + header.sectionSize(section) // 2, 5)
        QTest.mouseClick(header.viewport(), LEFT, pos=place)
        self.wait()


def spot(chart, x, y=None):
    """Where a point of the data is on screen; without `y`, half-way up."""
    QTest.qWait(1)
    view = chart.plot.getViewBox()
    point = QPointF(x, view.viewRect().center().y() if y is None else y)
    return chart.plot.mapFromScene(view.mapViewToScene(point))


def drawn(chart, kind):
    return [item for item in chart.plot.getPlotItem().items if isinstance(item, kind)]


def cells(table, title):
    """A column's text, as shown."""
    model = table.model
    section = [column.title for column in model.columns].index(title)
    return [model.index(row, section).data() for row in range(model.rowCount())]
