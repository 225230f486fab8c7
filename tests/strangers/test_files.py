"""A file from someone else is refused clearly, or opens to something that can be used.

`PLAYGROUND_TEST_DAMAGE=10` tries ten times as many damaged files, and other ones.
"""

import os
import re
from collections import Counter

import pytest
from strangers.capped import CAN_CAP, Capped
from strangers.damage import chosen, damages
from strangers.oversized import CASES, large_mat
from strangers.samples import samples

TIMES = int(os.environ.get("PLAYGROUND_TEST_DAMAGE", 1))
# How many damaged copies of each sample the slow tests try. A lesson or a model takes longer to open.
COUNTS = {
    "project": 40,
    "lesson": 30,
    "sheet": 100,
    "homework": 100,
    "returned": 40,
    "roster": 40,
    "model": 15,
    "table": 45,
}
needs_cap = pytest.mark.skipif(not CAN_CAP, reason="This system cannot cap the memory of a process.")


@pytest.fixture(scope="module")
def capped():
    yield (child := Capped())
    child.close()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("strangers")


@pytest.fixture(scope="module")
def sound(folder):
    return samples(folder)


def opened(capped, use, path, data):
    path.write_bytes(data)
    return capped.open(use, path)


def is_clear(message, sample):
    """Whole sentences on one line. For the app's own formats, they name the file."""
    is_named = sample.name in message or sample.use in ("table", "roster", "model")
    return is_named and len(message) < 1_000 and not re.search(r"[\x00-\x1f]|Error\b|Traceback", message)


def faults_of(capped, folder, sample, count, tried):
    path = folder / sample.name
    whole = opened(capped, sample.use, path, sample.data)
    assert whole.kind == "opened", (sample.name, whole.text)
    for damage in chosen(damages(sample.data), count, f"{sample.name} {TIMES}", tried):
        found = opened(capped, sample.use, path, damage.make())
        may_open = {"refused": False, "refused or same": found == whole, "refused or usable": True}
        if not {"refused": is_clear(found.text, sample), "opened": may_open[damage.must_be]}.get(found.kind):
            yield f"{sample.name}, {damage.label}: {found.kind}: {found.text}"
    path.write_bytes(sample.data)


def test_a_few_damaged_files_of_the_commonest_kinds(capped, folder, sound):
    names = "format-1-table.nnp answer-sheet-1.nnp homework.json t.csv t.xlsx t.npz t.mat iris-skl2onnx.onnx"
    few = [sample for sample in sound if sample.name in names.split()]
    assert len(few) == 8
    assert [fault for sample in few for fault in faults_of(capped, folder, sample, 15, Counter())] == []


@pytest.mark.slow
@pytest.mark.timeout(120 * TIMES)
@pytest.mark.parametrize("use", COUNTS)
def test_a_damaged_file_is_refused_or_usable(capped, folder, sound, use):
    assert (own := [sample for sample in sound if sample.use == use])
    count, tried = COUNTS[use] * TIMES, Counter()
    assert [fault for each in own for fault in faults_of(capped, folder, each, count, tried)] == []


@needs_cap
@pytest.mark.slow
@pytest.mark.usefixtures("sound")
@pytest.mark.parametrize("case", CASES)
def test_an_oversized_file_is_refused_with_its_cause(capped, folder, case):
    use, name, make, words = CASES[case]
    found = opened(capped, use, folder / f"huge-{name}", make())
    assert found.kind == "refused", found.text
    assert re.search(words, found.text)


@needs_cap
@pytest.mark.slow
def test_a_file_within_the_limits_is_refused_where_the_memory_does_not_suffice(capped, folder):
    """This also shows that the cap holds."""
    capped.close()  # A child that has opened other files has freed memory to spare, beyond its cap.
    found = opened(capped, "table", folder / "large.mat", large_mat())
    assert found == ("out of memory", "There is not enough free memory to open “large.mat”.")
