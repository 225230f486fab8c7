"""What goes into the frozen app besides what PyInstaller finds by itself, and what stays out."""

import re
import sys
from importlib.metadata import files
from pathlib import Path, PurePath

# These import their modules by name, or from compiled code, where PyInstaller cannot see it.
_WHOLE = ("nn-playground", "chardet")
# These read files of their own.
_WITH_DATA = ("nn-playground", "chardet", "latex2mathml", "QtAwesome", "ziafont", "ziamath")
_CODE = (".py", ".so", ".pyd")

UNUSED_MODULES = [
    *(
        f"PySide6.Qt{name}"
        for name in ("DBus", "Network", "PrintSupport", "SvgWidgets", "Test", "UiTools", "Xml")
    ),
    *(f"PIL.{name}" for name in ("_avif", "_imagingcms", "_imagingft", "_imagingtk", "_webp", "ImageQt")),
    # The app opens no connection, and `hashlib` has SHA-256 without OpenSSL.
    *("_hashlib", "_ssl", "ssl"),
    *("_curses", "_sqlite3", "_tkinter", "_uuid", "readline", "sqlite3", "tkinter"),
    *(
        "numpy.f2py.tests",
        "onnx.backend",
        "openpyxl",
        "pip",
        "pkg_resources",
        "pyqtgraph.examples",
        "setuptools",
    ),
]
_UNUSED_FILES = re.compile(
    r"""
      (^|/)(tests?|examples)/ | \.(pyi|pyx|pxd|tp|h|c|cpp|lib|a)$
    | ^sklearn/datasets/(data|descr|images)/
    | ^qtawesome/fonts/(?!materialdesignicons6-)
    | /translations/(?!qtbase_zh_CN)[^/]*\.qm$
    | \.dist-info/direct_url\.json$  # It names a folder of the computer that built the app.
    | (^|/)opengl32sw\.dll$
    | (^|/)(ucrtbase|api-ms-win-[^/]*|icu(uc|in)?)\.dll$  # They are parts of Windows 10 and 11.
    """,
    re.VERBOSE | re.IGNORECASE,
)
# Qt is cut down to these. That also leaves out Virtual Keyboard and Quick, parts of which are GPL only.
_QT_LIBRARY = re.compile(r"(?:^|/)(?:lib)?Qt6?([A-Z]\w*)(?:\.dll$|\.so\.6|\.framework/|$)")
_QT_LIBRARIES = {
    "Core",
    "DBus",
    "Gui",
    "OpenGL",
    "OpenGLWidgets",
    "Svg",
    "WaylandClient",
    "Widgets",
    "XcbQpa",
}
_QT_PLUGIN = re.compile(r"^PySide6/(?:Qt/)?plugins/.*/(?:lib)?([^/.]*)\.\w+$")
_QT_PLUGINS = {
    *("qcocoa", "qoffscreen", "qwayland", "qwindows", "qxcb"),
    *("qjpeg", "qsvg", "qsvgicon"),
    # On Linux: typing accents and Chinese, the desktop's own file dialog, and windows under Wayland.
    *("composeplatforminputcontextplugin", "ibusplatforminputcontextplugin", "qxdgdesktopportal"),
    *("bradient", "xdg-shell"),
}
# Fonts, graphics and the C++ runtime must be the desktop's own. These small ones it may well lack.
_LINUX_LIBRARIES = re.compile(
    r"lib(python|bz2|expat|ffi|lzma|mpdec|zstd|xcb-(cursor|icccm|image|keysyms|render-util|util)\.)"
)


def lazy_modules() -> list[str]:
    paths = (path for name in _WHOLE for path in files(name) or () if path.suffix in _CODE)
    names = (
        ".".join((*path.parent.parts, path.name.split(".")[0])) for path in paths if ".." not in path.parts
    )
    return sorted({name.removesuffix(".__init__") for name in names})


def data_files() -> list[tuple[str, str]]:
    """Each file, and the folder that it goes to. Our own metadata tells the app its version."""
    return [
        (str(path.locate()), str(path.parent))
        for name in _WITH_DATA
        for path in files(name) or ()
        if path.suffix not in (*_CODE, ".pyc") and ".." not in path.parts
        if name == "nn-playground" or not path.parts[0].endswith(".dist-info")
    ]


def is_of_linux(source: str) -> bool:
    return sys.platform == "linux" and any(
        map(Path(source).is_relative_to, ("/lib", "/lib64", "/usr/lib", "/usr/lib64"))
    )


def is_wanted(target: str, source: str) -> bool:
    """`target` is the file's place in the app, and `source` where it was found."""
    name = PurePath(target).as_posix()
    if _UNUSED_FILES.search(name):
        return False
    if plugin := _QT_PLUGIN.search(name):
        return plugin[1] in _QT_PLUGINS
    if library := _QT_LIBRARY.search(name):
        return library[1] in _QT_LIBRARIES
    if is_of_linux(source) and name.startswith("lib") and "/" not in name:
        return bool(_LINUX_LIBRARIES.match(name))
    return True
