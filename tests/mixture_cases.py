"""Small mixture density networks for the tests of the views."""


from playground.data.dataset import Data
from playground.data.generators import Generated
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
