"""What both frozen programs run. Their names tell them apart."""

import os
import sys
from pathlib import Path

from playground.ui.commands.main import main, main_without_console

if sys.argv[1:] == ["--load-sheet"]:  # `data/tables/workbooks.py` starts the app in this way.
    from playground.data.tables import sheet_loader

    sheet_loader.main()
    sys.exit()

# Where the app starts itself again, the new process must set up its libraries anew.
os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"
if sys.platform == "linux":
    # PyInstaller has pointed this at our libraries, which must not reach ffmpeg or a browser that we start.
    os.environ.pop("LD_LIBRARY_PATH", None)
    if usual := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
        os.environ["LD_LIBRARY_PATH"] = usual

sys.exit(main() if Path(sys.executable).stem.lower() == "playground" else main_without_console())
