"""A generated look-alike of MNIST as CSV, and a table of many categories. Each job is a fresh process."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from results import Result
from scipy.ndimage import shift, zoom
from sklearn.datasets import load_digits

ROUNDS, MOST_MEGABYTES, MOST_SLOWING = 3, 1_200, 2
# Linux keeps a process's peak of memory here.
PEAK = "; print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
LOADTXT = "import numpy; numpy.loadtxt('large.csv', delimiter=',', skiprows=1)"
READ = (
    "from pathlib import Path; from playground.data.tables.reading import read_table; "
    "assert read_table(Path('large.csv')).table.image == (28, 28)"
)


def write_digits(folder):
    """The small digits, enlarged and shifted. As in MNIST, a fifth of the pixels have ink."""
    random, digits = np.random.default_rng(0), load_digits()
    images = np.array([np.pad(zoom(image, 2.5, order=1), 4) for image in digits.images])
    rows = np.empty((60_000, 785), np.uint8)
    for row in rows:
        chosen = random.integers(len(images))
        image = shift(images[chosen], random.integers(-4, 5, 2), order=0) * random.uniform(13, 15.9)
        row[0], row[1:] = digits.target[chosen], np.where(image > 110, image, 0).ravel()
    header = ",".join(["label", *(f"pixel{number}" for number in range(784))])
    for name, count in (("large", len(rows)), ("small", 1_000)):
        np.savetxt(folder / f"{name}.csv", rows[:count], "%d", ",", header=header, comments="")


def write_categories(folder):
    codes = np.random.default_rng(0).integers(200, size=(50_000, 10))
    lines = (",".join([*(f"v{code}" for code in row), str(row[0] % 2)]) for row in codes)
    (folder / "categories.csv").write_text("\n".join([",".join("abcdefghijy"), *lines]))


def command(line):
    return f"from playground.ui.commands.main import main; assert not main({line.split()})"


def costs(folder, *programs, rounds=ROUNDS):
    """The least seconds and megabytes of each program. They take turns."""

    def cost(program):
        start = time.perf_counter()
        done = subprocess.run([sys.executable, "-c", program + PEAK], cwd=folder, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return time.perf_counter() - start, int(done.stdout.split()[-1]) / 1024

    return np.min([[cost(program) for program in programs] for _ in range(rounds)], axis=0)


def memory(work, folder, line):
    ((seconds, megabytes),) = costs(folder, command(line), rounds=1)
    return Result(work, megabytes / 1000, "GB", most=MOST_MEGABYTES / 1000, detail=f"{seconds:.1f} s")


def beside(work, peer, ours, theirs):
    detail = "{:.2f} s and {:.0f} MB against {:.2f} s and {:.0f} MB".format(*ours, *theirs)
    return Result(work, ours[0] / theirs[0], f"× {peer}", most=MOST_SLOWING, detail=detail)


def measure():
    with tempfile.TemporaryDirectory() as name:
        write_digits(folder := Path(name))
        size = f"60,000 × 785 ({(folder / 'large.csv').stat().st_size / 1e6:.0f} MB)"
        yield beside(f"Reading {size}", "numpy.loadtxt", *costs(folder, READ, LOADTXT))
        train = "train {0}.csv --target label --epochs 1 --out {0}.nnp"
        yield memory("Reading it, one epoch, and saving", folder, train.format("large"))
        costs(folder, command(train.format("small")), rounds=1)
        for work, line in (
            ("Its export to ONNX", "export {}.nnp model.onnx"),
            ("Its predictions for 1,000 rows", "predict {}.nnp small.csv"),
        ):
            both = costs(folder, *(command(line.format(each)) for each in ("large", "small")))
            yield beside(work, "a small project", *both)
        write_categories(folder)
        yield memory(
            "One epoch of 50,000 rows × 2,000 indicators",
            folder,
            "train categories.csv --target y --epochs 1",
        )
