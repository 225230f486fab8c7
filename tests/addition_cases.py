"""Networks with normalization, dropout and residual links, for the readings of the Backprop view."""

from additions_oracle import everything, project_with
from msgspec import structs
from step_cases import map_project

from playground.network.layers import Dense
from playground.network.links import SCALE, Link
from playground.project import Project
from playground.topics.backprop.walk import trace_example, trace_next_update

DENSE = {
    "batch": everything(),
    "layer": everything("layer"),
    "maxout": everything("layer", activation="maxout"),
    "maxout on a batch": everything(activation="maxout"),
    "learned parameter": everything("layer", activation="prelu"),
    "no norm": (Dense(3), Dense(3, "swish_learned", residual=1), Dense(3, dropout=0.5, residual=2)),
}


def rebuilt(project, **changes):
    architecture = structs.replace(project.experiment.architecture, **changes)
    training = structs.replace(project.experiment.training, batch=4)
    return Project.start(structs.replace(project.experiment, architecture=architecture, training=training))


def on_maps(norm):
    project = map_project("average")
    first, *others = project.experiment.architecture.hidden
    first = first.changed(norm=norm, dropout=0.25)
    return rebuilt(project, hidden=(first, first.changed(kernel=3, padding=1, stride=1, residual=1), *others))


def wired():
    tied = ((Link(1, 0, 0, 0), Link(3, 1, 2, 0)),)
    frozen = ((Link(1, 1, SCALE), 1.5),)
    return rebuilt(project_with(*everything("layer")), skips=(Link(4, 0, 1, 2),), tied=tied, frozen=frozen)


UNUSUAL = {"maps, batch": lambda: on_maps("batch"), "maps, layer": lambda: on_maps("layer"), "wired": wired}


def project_of(name):
    project = UNUSUAL[name]() if name in UNUSUAL else project_with(*DENSE[name], batch=5)
    return project.after_one_update().after_one_update()  # Now γ, β and the statistics have moved.


def trace_of(name, on_batch):
    project = project_of(name)
    return (trace_next_update(project, 2) if on_batch else trace_example(project, 7))[0]


CASES = [(name, on_batch) for name in (*DENSE, *UNUSUAL) for on_batch in (False, True)]
