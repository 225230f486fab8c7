"""Giving a project a recurrent or a graph network."""

from msgspec.structs import replace

from playground.data.generators import Generated
from playground.data.structured import EDGES
from playground.network.families import Family, MessagePassing, Recurrent, unrolled
from playground.project import Project


def suited_family(project: Project) -> Family | None:
    """The one that a built-in problem is made for."""
    source = project.experiment.data.source
    if not isinstance(source, Generated):
        return None
    suited: dict[str, Family] = {"bit": Recurrent(source.steps), "marks": MessagePassing(EDGES)}
    return suited.get(source.name)


def with_family(project: Project, family: Family) -> Project:
    """From fresh weights. The built-in sequences are drawn as long as the network has steps."""
    old = project.experiment
    data = replace(old.data, features=None)
    if isinstance(family, Recurrent) and isinstance(data.source, Generated):
        data = replace(data, source=replace(data.source, steps=family.steps))
    return Project.start(
        replace(
            old,
            data=data,
            architecture=replace(unrolled(family), components=old.architecture.components),
            initialization=replace(old.initialization, typed=()),
            regularization=replace(old.regularization, layers=(), inputs=()),
        )
    )
