import gc
import os
import sys

import pytest

from playground.messages import Refusal
from playground.ui import pages  # noqa: F401  It registers the views.
from playground.ui.base import blas
from playground.ui.base.book import follow
from playground.ui.base.display import require_display
from playground.ui.base.language import ENGLISH, speak

# The tests never need a display, and must not open windows on one.
os.environ["QT_QPA_PLATFORM"] = "offscreen"


@pytest.hookimpl(tryfirst=True)
def pytest_configure():
    # Before pytest-qt imports Qt, whose own error does not say what to install.
    try:
        require_display()
    except Refusal as refusal:
        raise pytest.UsageError(str(refusal)) from None


def pytest_collection_finish():
    blas.use_one_thread()
    # Everything imported so far stays; leaving it out makes the collections between tests quick.
    gc.freeze()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol():
    before = len(sys.modules)
    result = yield
    if len(sys.modules) > before + 20:  # The same for a library that is imported late, such as PyTorch.
        gc.collect()
        gc.freeze()
    return result


@pytest.fixture(scope="session")
def qapp_cls():
    from playground.ui.shell.app import Application

    return Application


@pytest.fixture(autouse=True)
def _back_to_english_and_prml():
    yield
    speak(ENGLISH)
    follow("prml")


@pytest.fixture(params=["AVX-512", "no AVX-512"])
def either_tanh(request, monkeypatch):
    """The processor decides how a stack computes tanh. Both ways are tested on every machine."""
    monkeypatch.setattr("playground.training.quick_tanh.HAS_AVX512", request.param == "AVX-512")
    return request.param
