# PyInstaller's recipe for Windows, Linux and macOS. `build.py` runs it, with the app installed from its wheel.
import shutil
import sys
from pathlib import Path

# At the end of the path, the source folder cannot hide the installed package `playground`.
sys.path.append(str(Path(SPECPATH).parent))
from installers import contents, notices
from installers.icon import write_icon
from installers.product import (
    COMMAND,
    FILE_TYPES,
    HERE,
    NAME,
    NOTICES,
    SYSTEM,
    TITLE,
    VERSION,
    WINDOW,
    work_folder,
)

sys.path.pop()

found = Analysis(
    # PyInstaller would search the folder above the script's package, and find the source there too.
    [shutil.copy2(HERE / "start.py", work_folder())],
    hiddenimports=contents.lazy_modules(),
    datas=contents.data_files(),
    excludes=contents.UNUSED_MODULES,
)
files = [entry for entry in found.binaries + found.datas if contents.is_wanted(*entry[:2])]
# A namespace package has "-" in place of a file.
sources = [
    source for _, source, kind in files + found.pure + found.scripts if kind != "SYMLINK" and source != "-"
]
(work_folder() / NOTICES).write_text(notices.notices(sources), "utf-8")

icon = details = None
if SYSTEM != "linux":
    icon = str(work_folder() / ("icon.ico" if SYSTEM == "windows" else "icon.icns"))
    write_icon(Path(icon))
if SYSTEM == "windows":
    from PyInstaller.utils.win32 import versioninfo as info

    # Windows shows the description in "Open with" and in the Task Manager.
    words = {
        "FileDescription": TITLE,
        "ProductName": TITLE,
        "FileVersion": VERSION,
        "ProductVersion": VERSION,
    }
    numbers = (*map(int, VERSION.split(".")), 0)
    details = info.VSVersionInfo(
        info.FixedFileInfo(numbers, numbers),
        [
            info.StringFileInfo(
                [info.StringTable("040904B0", [info.StringStruct(*each) for each in words.items()])]
            ),
            info.VarFileInfo([info.VarStruct("Translation", [0x0409, 1200])]),
        ],
    )

modules = PYZ(found.pure)
window, command = (
    EXE(
        modules,
        found.scripts,
        exclude_binaries=True,
        name=name,
        console=name == COMMAND,
        icon=icon,
        version=details,
        upx=False,
    )
    for name in (WINDOW, COMMAND)
)
folder = COLLECT(window, command, files, name=NAME, upx=False)

if SYSTEM == "macos":
    types = {f"org.{NAME}.{kind}": (suffix, f"{TITLE} {kind}") for suffix, kind in FILE_TYPES.items()}
    BUNDLE(
        folder,
        # It goes in before the app is signed, since a later file would break the signature.
        [(NOTICES, str(work_folder() / NOTICES), "DATA")],
        name=f"{TITLE}.app",
        icon=icon,
        version=VERSION,
        bundle_identifier=f"org.{NAME}.app",
        info_plist={
            "CFBundleExecutable": WINDOW,
            "CFBundleLocalizations": ["en", "zh_CN"],
            # PyInstaller would hide an app that holds a console program from the Dock.
            "LSBackgroundOnly": False,
            "NSHighResolutionCapable": True,
            "CFBundleDocumentTypes": [
                {
                    "CFBundleTypeName": words,
                    "CFBundleTypeRole": "Editor",
                    "LSHandlerRank": "Owner",
                    "LSItemContentTypes": [name],
                }
                for name, (_, words) in types.items()
            ],
            "UTExportedTypeDeclarations": [
                {
                    "UTTypeIdentifier": name,
                    "UTTypeDescription": words,
                    "UTTypeConformsTo": ["public.data"],
                    "UTTypeTagSpecification": {"public.filename-extension": [suffix]},
                }
                for name, (suffix, words) in types.items()
            ],
        },
    )
