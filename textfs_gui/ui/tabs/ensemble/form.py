"""The settings of the Ensemble tab: a preset, ticks for the base models, and the rest."""

from collections.abc import Iterable, Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from textfs_gui.engine.core.settings import Choice, trait
from textfs_gui.engine.ensemble.settings import PRESETS, EnsembleSettings, Gram, Learner, Values
from textfs_gui.ui.widgets.editors import Editor, OptionEditor
from textfs_gui.ui.widgets.form import SettingsForm
from textfs_gui.ui.widgets.parts import column, label, panel, row
from textfs_gui.ui.wording import tooltip

_PRESET_TIP = "Quick is the three linear learners. Thorough is all eight, and takes far longer."
_CUSTOM = "Custom"


class TicksEditor(Editor):
    """Any of some choices."""

    def __init__(self, choices: Iterable[Choice]) -> None:
        self.boxes = {choice: QCheckBox(choice.label) for choice in choices}
        super().__init__(panel(column(*self.boxes.values(), gap=0)))
        self.control = next(iter(self.boxes.values()))
        for box in self.boxes.values():
            box.clicked.connect(self.edited)

    def value(self) -> tuple[Choice, ...]:
        return tuple(choice for choice, box in self.boxes.items() if box.isChecked())

    def set_value(self, value: tuple[Choice, ...]) -> None:
        for choice, box in self.boxes.items():
            box.setChecked(choice in value)


class EnsembleForm(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._presets = {name.title(): EnsembleSettings(learners=each) for name, each in PRESETS.items()}
        self.preset = OptionEditor([(name, name) for name in (*self._presets, _CUSTOM)])
        self.preset.box.setAccessibleName("Preset")
        self.preset.setToolTip(tooltip(_PRESET_TIP))
        self.preset.edited.connect(self._take_preset)
        self._classes = OptionEditor()
        self._ticks = {
            "learners": TicksEditor(Learner),
            "grams": TicksEditor(Gram),
            "weightings": TicksEditor(Values),
        }
        scoring = ["metric", "target_class"]
        names = [*(name for name in EnsembleSettings.model_fields if name not in scoring), *scoring]
        self.form = SettingsForm(EnsembleSettings(), names, {**self._ticks, "target_class": self._classes})
        self.form.changed.connect(self._edited)
        self.form.refused.connect(self._edited)
        heading = row(label("Base models", "heading"), self.preset, grow=self.preset, gap=24)
        self.setLayout(column(heading, self.form, gap=6))

    def set_classes(self, classes: Sequence[str]) -> None:
        unset, settings = trait(EnsembleSettings.model_fields["target_class"], "unset"), self.form.settings
        self._classes.set_options([(unset, None), *((name, name) for name in classes)])
        if settings.target_class not in (None, *classes):
            self.form.set_settings(settings.changed(target_class=None))

    def restore(self, settings: EnsembleSettings, classes: Sequence[str]) -> None:
        self.set_classes(classes)
        self.form.set_settings(settings)
        self._show_preset()

    def _take_preset(self) -> None:
        if preset := self._presets.get(self.preset.value()):
            self.form.take({name: getattr(preset, name) for name in self._ticks})
            self.changed.emit()

    def _edited(self) -> None:
        self._show_preset()
        self.changed.emit()

    def _show_preset(self) -> None:
        specs = self.form.settings.specs if self.form.valid else None
        self.preset.set_value(
            next((name for name, each in self._presets.items() if each.specs == specs), _CUSTOM)
        )
