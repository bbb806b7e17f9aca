"""One editor for each kind of value that a setting can hold."""

from collections.abc import Callable, Sequence
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from pydantic.fields import FieldInfo
from PySide6.QtCore import QLocale, Qt, QTimer, Signal
from PySide6.QtGui import QFocusEvent, QPaintEvent, QValidator, QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QLayout,
    QLineEdit,
    QSizePolicy,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
    QWidget,
)

from textfs_gui.engine.core.settings import Choice, trait
from textfs_gui.storage.summaries import is_share
from textfs_gui.ui.widgets.parts import Remedy, button, label, row
from textfs_gui.ui.wording import shortened, tooltip

Options = Sequence[tuple[str, Any]]
_NO_BOUND = 1e12


class Editor(QWidget):
    """What a form needs of an editor. A tab may subclass it for a field of its own."""

    edited = Signal()

    def __init__(self, control: QWidget, *others: QWidget) -> None:
        super().__init__()
        self._line = row(control, *others, gap=4)
        self.setLayout(self._line)
        self.control: QWidget = control.control if isinstance(control, Editor) else control

    def set_name(self, name: str) -> None:
        self.control.setAccessibleName(name)

    def captioned(self, name: str, tip: str) -> QLayout:
        """This editor after its name, for use outside a form."""
        caption = label(name, tip=tip)
        caption.setBuddy(self.control)
        self.set_name(name)
        self.setToolTip(tooltip(tip))
        return row(caption, self)

    def add_button(self, text: str, tip: str, action: Callable[[], object]) -> QWidget:
        link = button(text, action, tip, "link")
        link.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self._line.addWidget(link)
        return link

    def value(self) -> Any:
        raise NotImplementedError

    def set_value(self, value: Any) -> None:
        raise NotImplementedError


class _Combo(QComboBox):
    def paintEvent(self, event: QPaintEvent) -> None:
        """Qt would cut a long entry off in the middle of a letter."""
        look = QStyleOptionComboBox()
        self.initStyleOption(look)
        box = QStyle.ComplexControl.CC_ComboBox
        room = self.style().subControlRect(box, look, QStyle.SubControl.SC_ComboBoxEditField, self).width()
        look.currentText = self.fontMetrics().elidedText(
            self.currentText(), Qt.TextElideMode.ElideRight, room
        )
        with QStylePainter(self) as painter:
            painter.drawComplexControl(box, look)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, look)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling down a form must not change what passes under the pointer."""
        event.ignore()


class OptionEditor(Editor):
    """One of a list of (label, value)."""

    def __init__(self, options: Options = ()) -> None:
        self.box = _Combo()
        super().__init__(self.box)
        self.box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.box.setMaxVisibleItems(20)
        self.box.activated.connect(self.edited)
        self._values: list[Any] = []
        self.set_options(options)

    def set_options(self, options: Options) -> None:
        """The chosen value stays chosen if it is still on offer."""
        chosen = self.value()
        self._fill(options)
        self.set_value(chosen)

    def _fill(self, options: Options) -> None:
        self._values = [value for _, value in options]
        texts = [shortened(text, 60) for text, _ in options]
        if texts != [self.box.itemText(index) for index in range(self.box.count())]:
            self.box.clear()
            self.box.addItems(texts)
            self.box.view().setMinimumWidth(self.box.view().sizeHintForColumn(0) + 30)

    def value(self) -> Any:
        return self._values[self.box.currentIndex()] if self._values else None

    def set_value(self, value: Any) -> None:
        self.box.setCurrentIndex(self._values.index(value) if value in self._values else 0)


class OpenOptionEditor(OptionEditor):
    """Also holds a value that is not on offer, which `describe` names. `other` is a last entry that acts.

    The action asks the user for a value, and hands it to `pick`.
    """

    def __init__(
        self, options: Options = (), describe: Callable[[Any], str] = str, other: Remedy | None = None
    ) -> None:
        self._describe, self._other = describe, other
        self._offered: Options = ()
        self._value: Any = None
        super().__init__(options)
        self.box.activated.disconnect()
        self.box.activated.connect(self._activated)

    def set_options(self, options: Options) -> None:
        self._offered = options
        self.set_value(self._value)

    def value(self) -> Any:
        return self._value

    def set_value(self, value: Any) -> None:
        self._value = value
        options = list(self._offered)
        if value is not None and value not in [offered for _, offered in options]:
            options.append((self._describe(value), value))
        self._fill([*options, (self._other[0], self._other)] if self._other else options)
        super().set_value(value)

    def pick(self, value: Any) -> None:
        self.set_value(value)
        self.edited.emit()

    def _activated(self, index: int) -> None:
        if self._other and self._values[index] is self._other:
            self.set_value(self._value)
            self._other[1]()
        else:
            self.pick(self._values[index])


class SwitchEditor(Editor):
    def __init__(self) -> None:
        self.box = QCheckBox()
        super().__init__(self.box)
        self.box.clicked.connect(self.edited)

    def set_name(self, name: str) -> None:
        self.box.setText(name)

    def value(self) -> bool:
        return self.box.isChecked()

    def set_value(self, value: bool) -> None:
        self.box.setChecked(value)


class TextEditor(Editor):
    def __init__(self, unset: str | None) -> None:
        self.box = QLineEdit(placeholderText=unset or "")
        super().__init__(self.box)
        self._empty = "" if unset is None else None
        self.box.editingFinished.connect(self.edited)

    def value(self) -> str | None:
        return self.box.text() or self._empty

    def set_value(self, value: str | None) -> None:
        self.box.setText(value or "")


class NumberListEditor(Editor):
    """Numbers between commas. They stay text here: the settings class parses them, or says what is wrong."""

    def __init__(self) -> None:
        self.box = QLineEdit()
        super().__init__(self.box)
        self.box.editingFinished.connect(self.edited)

    def value(self) -> tuple[str, ...]:
        return tuple(self.box.text().replace(",", " ").split())

    def set_value(self, value: tuple[float, ...]) -> None:
        self.box.setText(", ".join(f"{number:.12g}" for number in value))
        self.box.setCursorPosition(0)


class _Spin(QDoubleSpinBox):
    """Shows no needless zeros; where there is a special value, emptying the box chooses it."""

    def __init__(self) -> None:
        super().__init__()
        self.setKeyboardTracking(False)
        self.setAccelerated(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCorrectionMode(QDoubleSpinBox.CorrectionMode.CorrectToNearestValue)
        self.setMinimumWidth(40)

    def textFromValue(self, value: float) -> str:
        locale = self.locale()
        locale.setNumberOptions(QLocale.NumberOption.OmitGroupSeparator)
        text = locale.toString(float(value), "f", self.decimals())
        return text.rstrip(locale.zeroDigit()).rstrip(locale.decimalPoint()) if self.decimals() else text

    def _emptied(self, text: str) -> bool:
        return bool(self.specialValueText()) and not text.removesuffix(self.suffix()).strip()

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        if self._emptied(text):
            return QValidator.State.Acceptable, text, position
        return super().validate(text, position)

    def valueFromText(self, text: str) -> float:
        return self.minimum() if self._emptied(text) else super().valueFromText(text)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        # After the click that brought the focus, so that typing replaces “Suggest”.
        QTimer.singleShot(0, self, lambda: self.selectAll() if self.hasFocus() else None)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()


class NumberEditor(Editor):
    """`unset` names None, which sits one step below the range. A share is shown as a percentage."""

    def __init__(
        self, low: float, high: float, decimals: int = 0, unset: str | None = None, *, share: bool = False
    ) -> None:
        self.box = _Spin()
        super().__init__(self.box)
        self._scale = 100 if share else 1
        self._exact: float | None = None
        self._shown: float | None = None
        self.box.setDecimals(decimals)
        self.box.setSuffix("%" if share else "")
        self.box.setSpecialValueText(unset or "")
        self.set_range(low, high)
        self.box.valueChanged.connect(self.edited)

    def set_range(self, low: float, high: float) -> None:
        below = 10.0 ** -self.box.decimals() if self.box.specialValueText() else 0
        self.box.blockSignals(True)
        self.box.setRange(low * self._scale - below, high * self._scale)
        self.box.blockSignals(False)

    def value(self) -> float | None:
        shown = self.box.value()
        if shown == self._shown:
            return self._exact  # untouched, so not rounded to what the box can show
        if self.box.specialValueText() and shown == self.box.minimum():
            return None
        return round(shown / self._scale, 12) if self.box.decimals() else int(shown)

    def set_value(self, value: float | None) -> None:
        if value != self.value():
            self.box.blockSignals(True)
            self.box.setValue(self.box.minimum() if value is None else value * self._scale)
            self.box.blockSignals(False)
            self._exact, self._shown = value, self.box.value()


class RangeEditor(Editor):
    """From one whole number to another. Moving either end past the other takes the other along."""

    def __init__(self) -> None:
        self.low, self.high = NumberEditor(1, 99), NumberEditor(1, 99)
        dash = label("to", "muted")
        dash.setFixedWidth(dash.sizeHint().width())
        super().__init__(self.low, dash, self.high)
        self.low.edited.connect(lambda: self._follow(self.low, self.high))
        self.high.edited.connect(lambda: self._follow(self.high, self.low))

    def set_name(self, name: str) -> None:
        self.low.set_name(f"{name}, from")
        self.high.set_name(f"{name}, to")

    def _follow(self, moved: NumberEditor, other: NumberEditor) -> None:
        if self.low.box.value() > self.high.box.value():
            other.set_value(moved.value())
        self.edited.emit()

    def value(self) -> tuple[float | None, float | None]:
        return self.low.value(), self.high.value()

    def set_value(self, value: tuple[int, int]) -> None:
        self.low.set_value(value[0])
        self.high.set_value(value[1])


def _number_editor(field: FieldInfo, whole: bool, unset: str | None) -> NumberEditor:
    def bound(inclusive: str, exclusive: str, inward: float, default: float) -> float:
        if trait(field, exclusive) is not None:
            return float(trait(field, exclusive) + inward)
        return default if trait(field, inclusive) is None else float(trait(field, inclusive))

    share = not whole and is_share(field)
    decimals = 0 if whole else 3 if bound("ge", "gt", 0, -1) >= 0 else 8
    step = 10.0**-decimals / (100 if share else 1)
    low, high = bound("ge", "gt", step, -_NO_BOUND), bound("le", "lt", -step, _NO_BOUND)
    return NumberEditor(low, high, decimals, unset, share=share)


def editor_for(field: FieldInfo) -> Editor:
    """The editor that a field's type, bounds and `unset` call for."""
    kind: Any = field.annotation
    unset = None
    if get_origin(kind) in (Union, UnionType) and NoneType in get_args(kind):
        kind = next(part for part in get_args(kind) if part is not NoneType)
        unset = trait(field, "unset") or "None"
    if get_origin(kind) is Annotated:
        kind = get_args(kind)[0]
    open_option: Options = [(unset, None)] if unset else []
    if kind is bool:
        return OptionEditor([*open_option, ("Yes", True), ("No", False)]) if unset else SwitchEditor()
    if kind in (int, float):
        return _number_editor(field, kind is int, unset)
    if kind is str:
        return TextEditor(unset)
    if kind == tuple[int, int] and not unset:
        return RangeEditor()
    if kind in (tuple[int, ...], tuple[float, ...]):
        return NumberListEditor()
    if isinstance(kind, type) and issubclass(kind, Choice):
        return OptionEditor([*open_option, *((choice.label, choice) for choice in kind)])
    raise TypeError(f"No editor suits {field.title} ({kind}): give the form one.")
