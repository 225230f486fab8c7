"""The window starts quickly only as long as it loads little before its first frame."""

import os
import subprocess
import sys

import pytest

# These are packages, or modules that would bring many others with them.
NOT_NEEDED = """
chardet onnx python_calamine scipy ziamath
playground.api
playground.course.homework playground.course.practice.exercises playground.course.practice.quiz
playground.data.tables.encoding playground.data.tables.reading playground.data.tables.roles
playground.files.homework playground.files.listing playground.files.models playground.files.predictions
playground.topics.activations playground.topics.gradients playground.topics.hessian
playground.topics.comparison playground.topics.imported playground.topics.recipe
playground.topics.autodiff.graph playground.topics.backprop.trace playground.topics.bayes.laplace
playground.topics.regularization.sweep_plan playground.topics.relatives.fitting
playground.topics.relatives.gibbs playground.topics.relatives.recall playground.topics.surface.planes
playground.ui.pages.backprop.view playground.ui.shell.present
"""
PROGRAM = """
import importlib.util, os, sys
from PySide6.QtWidgets import QApplication
from playground.ui.commands.main import main

def report(*_):
    QApplication.processEvents()
    loaded = list(sys.modules)
    assert all(map(importlib.util.find_spec, sys.argv[1:])), "A name in the list is out of date."
    print(*loaded, flush=True)
    os._exit(0)

QApplication.exec = report
main([])
"""


@pytest.mark.slow
def test_the_first_frame_loads_no_reader_no_export_and_no_mathematics_of_another_view(tmp_path):
    names, home = NOT_NEEDED.split(), str(tmp_path)
    settings = {"QT_QPA_PLATFORM": "offscreen", "XDG_CONFIG_HOME": home, "XDG_DATA_HOME": home}
    result = subprocess.run(
        [sys.executable, "-c", PROGRAM, *names],
        env=os.environ | settings,
        capture_output=True,
        text=True,
        timeout=100,
    )
    assert result.returncode == 0, result.stderr
    loaded = result.stdout.split()
    assert "playground.ui.pages.train.view" in loaded
    assert [name for name in names if name in loaded] == []
