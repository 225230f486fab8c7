import gc
import os

from threadpoolctl import threadpool_limits

# The tests never need a display, and must not open windows on one.
os.environ["QT_QPA_PLATFORM"] = "offscreen"


def pytest_collection_finish():
    threadpool_limits(1)
    # Everything imported so far stays; leaving it out makes the collections between tests quick.
    gc.freeze()
