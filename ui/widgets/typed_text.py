"""Taking what the user has typed into a field, but has not yet confirmed with Enter."""

from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QComboBox, QLineEdit


def finish_typing() -> None:
    """Buttons and commands leave the focus where it is, so the field would keep its text to itself."""
    field = QApplication.focusWidget()
    if isinstance(field, QComboBox):
        field = field.lineEdit()
    if isinstance(field, QAbstractSpinBox):
        field.interpretText()
    elif isinstance(field, QLineEdit) and field.isModified():
        field.editingFinished.emit()
