"""Small mixture density networks for the tests of the views."""

from msgspec.structs import replace

from playground.data.dataset import Data
from playground.data.generators import Generated
from playground.data.sources import bundled_table
from playground.experiment import Experiment
from playground.network.architecture import Architecture, Layer
from playground.project import Project
from playground.training.optimizers import Training


def mixture_project(problem="inverse", components=2, epochs=0, **data):
    experiment = Experiment(
        Data(Generated(problem, 40, 0.05), **data),
        Architecture(hidden=(Layer(2),)),
        "mixture",
        training=Training(optimizer="bfgs", rate=0.001),
        head_components=components,
    )
    return Project.start(experiment).train(epochs)


def image_project():
    """The digits, with the class taken as a number."""
    table = bundled_table("digits")
    columns = tuple(replace(each, kind="number") if each.role == "target" else each for each in table.columns)
    data = Data(replace(table, columns=columns), standardize=True, training_rows=20)
    architecture = Architecture(hidden=(Layer(2, kind="convolution", stride=2),), image=(8, 8), inputs=64)
    return Project.start(
        Experiment(data, architecture, "mixture", training=Training("adam", 0.01), head_components=2)
    )
