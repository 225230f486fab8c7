"""The rules of the installers that can be checked without building one."""

import re
import sys
from importlib.metadata import files
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).parents[2]))
from installers.build import refuse_stand_ins, removal_of
from installers.contents import is_wanted
from installers.notices import notices

sys.path.pop()


@pytest.mark.parametrize(
    ("name", "content"), [("ICUUC.dll", b"MZ"), ("msvcp140.dll", b"MZ" + bytes(62) + b"Wine builtin DLL")]
)
def test_a_stand_in_for_a_part_of_windows_stops_the_build(tmp_path, name, content):
    (tmp_path / "PySide6").mkdir()
    (tmp_path / "PySide6" / "Qt6Core.dll").write_bytes(b"MZ")
    refuse_stand_ins(tmp_path)
    (tmp_path / "PySide6" / name).write_bytes(content)
    with pytest.raises(SystemExit, match=name):
        refuse_stand_ins(tmp_path)


def test_the_uninstaller_names_each_file_before_its_folder(tmp_path):
    (tmp_path / "a" / "b").mkdir(parents=True)
    (tmp_path / "a" / "b" / "$1.txt").touch()
    assert removal_of(tmp_path).splitlines() == [
        r'Delete "$INSTDIR\a\b\$$1.txt"',
        r'RMDir "$INSTDIR\a\b"',
        r'RMDir "$INSTDIR\a"',
    ]


def test_qt_s_unused_and_gpl_only_parts_stay_out_on_every_system():
    kept = [
        "PySide6/Qt6Core.dll",
        "PySide6/QtCore.pyd",
        "PySide6/Qt/lib/libQt6Gui.so.6",
        "PySide6/Qt/lib/QtSvg.framework/Versions/A/QtSvg",
        "PySide6/Qt/plugins/platforms/libqcocoa.dylib",
        "PySide6/translations/qtbase_zh_CN.qm",
    ]
    dropped = [
        "icuuc.dll",
        "PySide6/Qt6QuickTimeline.dll",
        "libQt6VirtualKeyboard.so.6",
        "PySide6/Qt/lib/QtQuick.framework/Versions/A/QtQuick",
        "PySide6/plugins/platforminputcontexts/qtvirtualkeyboardplugin.dll",
        "PySide6/translations/qtbase_de.qm",
    ]
    assert [name for name in kept + dropped if is_wanted(name, name)] == kept


@pytest.mark.slow
def test_the_notices_follow_the_files_that_are_bundled():
    names = {"PySide6-Essentials": "QtCore.pyi", "ziamath": "STIXTwoMath-Regular.ttf"}
    text = notices(
        str(path.locate()) for each, name in names.items() for path in files(each) if path.name == name
    )
    for words in ("GNU LESSER GENERAL PUBLIC LICENSE", "GNU GENERAL PUBLIC LICENSE", "SIL OPEN FONT LICENSE"):
        assert words in text
    assert "scikit-learn" not in text


@pytest.mark.slow
def test_the_notices_name_the_rust_crates_that_a_package_links():
    text = notices(str(path.locate()) for path in files("python-calamine") if path.name == "__init__.py")
    assert re.search(r"^calamine [\d.]+: MIT\n    Johann Tuffe.*\n    https://", text, re.MULTILINE)
    assert re.search(r"^zlib-rs [\d.]+: Zlib$", text, re.MULTILINE)
    assert "Apache License" in text
    assert "pyo3-build-config" not in text


@pytest.mark.slow
def test_a_file_of_unknown_origin_stops_the_build():
    with pytest.raises(SystemExit, match="not known whose"):
        notices([str(Path("/elsewhere/other.dll").absolute())])
