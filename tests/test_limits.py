"""docs/limits.md gives the code's numbers, and every way in refuses what lies beyond them."""

import json
import re
from pathlib import Path

import msgspec
import numpy as np
import pytest
from files.test_project_file import write_members
from strangers.damage import members_of

from playground import kept_runs, project
from playground.course import conditions, notes, own_lessons, steps, worked_example
from playground.course.homework import marks, plan
from playground.course.lessons import overlaid
from playground.data import dataset, examples, generators, transformations
from playground.data.sources import Listed
from playground.data.tables import encoding, limits, workbooks
from playground.experiment import Experiment
from playground.files import archive, lesson_file
from playground.files.homework import folder, returns, roster
from playground.files.importing import limits as models
from playground.files.listing import program
from playground.files.project_file import save_project
from playground.messages import Refusal
from playground.network import architecture, families, maps, weight_mixture
from playground.network.heads import mixture
from playground.network.layers import base, convolution, decode_layer, dropout
from playground.posterior import draws
from playground.project import Project
from playground.relatives import boltzmann, boltzmann_work, machines, patterns, restricted
from playground.topics.autodiff import from_network, parser, tokens
from playground.topics.backprop import walk
from playground.topics.bayes import obstacles
from playground.topics.compare import choices, studies
from playground.topics.fit import scene
from playground.topics.hessian import exact
from playground.topics.regularization import rescaling, sweep_plan
from playground.topics.relatives import bits
from playground.topics.surface import error_surface
from playground.training import history
from playground.training.obstacles import MOST_NUMBERS_IN_A_NODE
from playground.training.optimizers import table
from playground.training.penalties import regularization
from playground.ui.commands.main import main
from playground.ui.figures import plot
from playground.ui.pages.activations import options as activations
from playground.ui.pages.bayes import options as bayes
from playground.ui.pages.bayes.comparison import analyses as sizes
from playground.ui.pages.regularization import options as regularize
from playground.ui.runtime import document
from playground.ui.runtime.options import Options
from playground.ui.shell.export import axis_ranges, matrix_solution, solution, storyboard, style
from playground.ui.shell.files.saved_view import open_document
from playground.ui.widgets import prose_document, written_formula

PAGE = (Path(__file__).parents[1] / "docs" / "limits.md").read_text("utf-8")
LIMITS = {
    "Hidden layers": [architecture.MAX_HIDDEN_LAYERS],
    "Units in a hidden layer": [base.MAX_HIDDEN_UNITS],
    "Weights": [architecture.MAX_WEIGHTS],
    "Pieces of a maxout unit": [base.MAX_PIECES],
    "Maps of a convolution": [convolution.MAX_MAPS],
    "Side and stride of a window": [maps.MAX_KERNEL],
    "Numbers in a layer of maps": [maps.MAX_MAP_NUMBERS],
    "Recurrent network": [families.STEPS[-1], families.CELL_UNITS[-1]],
    "Graph network": [families.NODES[-1], families.ROUNDS[-1]],
    "Components of a mixture density": [mixture.MAX_COMPONENTS],
    "Components of soft weight sharing": [weight_mixture.MAX_COMPONENTS],
    "Weights for BFGS and Levenberg-Marquardt": [table.MOST_WEIGHTS_FOR_A_MATRIX],
    "Probability of dropout": [dropout.MAX_DROPOUT],
    "Length of a schedule": [table.MOST_SCHEDULE_EPOCHS],
    "Limit of gradient clipping": [table.LONGEST_CLIP],
    "Batch with dropout or batch normalization": [MOST_NUMBERS_IN_A_NODE],
    "Strength of a penalty": [regularization.MAX_STRENGTH],
    "Size of a typed weight": [project.MAX_TYPED_WEIGHT],
    "Kept runs": [kept_runs.MOST_RUNS, kept_runs.MOST_BYTES],
    "One kept run": [kept_runs.MOST_SEEDS, choices.MOST_EPOCHS, kept_runs.LONGEST_NAME],
    "Saved result of a page": [studies.MOST_STUDY_BYTES],
    "Rows": [limits.MAX_ROWS],
    "Columns": [limits.MAX_COLUMNS],
    "Cells": [limits.MAX_CELLS],
    "Size of a table": [limits.MAX_BYTES],
    "Lines of a text file": [limits.MAX_LINES],
    "One member of a project or a lesson": [archive._SMALL_BYTES, archive._MOST_GROWTH],
    "Record of a homework": [folder._MOST_BYTES],
    "Workbook": [workbooks.MOST_GROWTH, workbooks.MODEST_BYTES, workbooks.MOST_BYTES],
    "Inputs": [limits.MAX_INPUTS],
    "Rows × inputs": [limits.MAX_INPUT_CELLS],
    "Classes": [examples.MAX_CLASSES],
    "Size of a number in a table": [encoding.MAX_MAGNITUDE],
    "Points of a built-in problem": [generators.MAX_POINTS],
    "Transformed copies": [transformations.MAX_COPIES, dataset.MAX_COPIED_CELLS],
    "Amount of a transformation": [transformations.MAX_AMOUNT],
    "Weights for the whole Hessian": [exact.MAX_DENSE_WEIGHTS],
    "Training rows of an RVM": [machines.MOST_ROWS["rvm"]],
    "Training rows of an SVM or of fixed Gaussians": [machines.MOST_ROWS["svm"]],
    "Classes or targets of a kernel machine": [machines.MOST_OUTPUTS],
    "Cost C of an SVM": [machines.LARGEST_COST],
    "Width of a Gaussian": [machines.LARGEST_SETTING],
    "Weights for a posterior or the evidence": [obstacles.MAX_WEIGHTS],
    "Draws of a sampler's chain": [draws.FEWEST_DRAWS, draws.MOST_DRAWS, draws.MOST_KEPT],
    "Sweep": [regularize.MOST_STEPS, regularize.MOST_STARTS, regularize.MOST_SWEEP_EPOCHS],
    "Weights and predictions of a sweep": [sweep_plan.MOST_NUMBERS],
    "Epochs of early stopping against decay": [regularize.MOST_STOPPING_EPOCHS],
    "Epochs of the invariance comparison": [regularize.MOST_INVARIANCE_EPOCHS],
    "Epochs of the race of activations": [activations.MOST_EPOCHS],
    "Starts of a comparison by evidence": [bayes.MOST_STARTS],
    "Patterns in a set of the Hopfield network": [patterns.MOST_PATTERNS],
    "Small Boltzmann machine": [boltzmann.MOST_UNITS, boltzmann_work.MOST_PATTERNS, boltzmann.LARGEST_WEIGHT],
    "Restricted Boltzmann machine": [restricted.MOST_VISIBLE, restricted.MOST_HIDDEN, bits.MOST_ROWS],
    "Exact likelihood of a restricted machine": [restricted.MOST_ENUMERATED],
    "Kept moments of a Boltzmann machine": [boltzmann_work.MOST_MOMENTS],
    "Rescaled fits": [rescaling.MOST_MULTIPLICATIONS],
    "Expression": [tokens.MAX_CHARACTERS, parser.MAX_OPERATIONS, parser.MAX_VARIABLES, parser.MAX_DEPTH],
    "Name in an expression": [tokens.MAX_NAME],
    "Network as an expression": [from_network.MAX_LINKS, from_network.MAX_UNITS],
    "Size of a model": [models.MAX_BYTES],
    "Nodes of a model": [models.MAX_NODES],
    "One tensor of a model": [models.MAX_TENSOR_NUMBERS, models.MAX_AXES],
    "All tensors of a model": [models.MAX_NUMBERS],
    "Branches that meet in a model": [models.MAX_TERMS],
    "Nodes of one activation": [models.MAX_CURVE_NODES],
    "Project file": [archive.MAX_UNPACKED_BYTES, archive.MAX_MEMBERS],
    "Note of an older project": [notes.LONGEST_TITLE, notes.LONGEST_TEXT],
    "Your own lesson": [own_lessons.MOST_STEPS, lesson_file.MOST_BYTES, lesson_file.MOST_DOCUMENT_BYTES],
    "Step of your lesson": [
        steps.MOST_FIGURES,
        steps.MOST_CHOICES,
        own_lessons.LONGEST_TITLE,
        own_lessons.LONGEST_TEXT,
    ],
    "Homework": [roster.MAX_STUDENTS, roster.LONGEST_NAME, plan.LONGEST_TITLE],
    "Marking": [returns.MAX_FILES, marks.LONGEST_ANSWER],
    "Moves of a step": [steps.MOST_EPOCHS, steps.MOST_STOPS],
    "Mini-batch in the Backprop view": [walk.MOST_IN_A_BATCH, walk.MOST_NUMBERS_IN_A_NODE],
    "Worked example": [
        worked_example.MAX_HIDDEN_LAYERS,
        worked_example.MAX_UNITS,
        worked_example.MAX_EXAMPLES,
    ],
    "Side of an exported picture": [style.SIDES[0], style.SIDES[-1]],
    "Side of a movie": [style.MOVIE_SIDES[-1]],
    "Words of an exported figure": [style.LONGEST_TEXT, style.LONGEST_NAME],
    "Zoom of an exported axis": [axis_ranges.MOST_ZOOM],
    "Movie": [storyboard.MOST_PICTURES, storyboard.SECONDS[-1], storyboard.EPOCHS[-1]],
    "Worked solution": [solution.MOST_LINKS, solution.MOST_SHARED_LINKS],
    "Worked solution of a batch": [matrix_solution.MOST_ACTIVITIES],
    "Program of one step": [program.MOST_NUMBERS],
    "Text that is shown": [
        prose_document.MOST_CHARACTERS,
        prose_document.MOST_FORMULAS,
        prose_document.MOST_CELLS,
    ],
    "Formula in a text": [written_formula.MOST_CHARACTERS, written_formula.MOST_DEPTH],
    "Size of a formula": [written_formula.WIDEST, written_formula.TALLEST],
    "Time to typeset": [written_formula.MOST_SECONDS, prose_document.MOST_SECONDS],
    "Pictures of a text's formulas": [prose_document.MOST_PIXELS],
    "Condition": [conditions.MOST_CHARACTERS, conditions.MOST_DEPTH, conditions.MOST_CALLS],
    "Values in a condition": [conditions.LONGEST_TEXT, conditions.LARGEST_WHOLE_NUMBER],
    "Work of a condition": [conditions.MOST_NUMBERS, conditions.MOST_DIGITS],
    "Grid of a prediction map": [scene._GRID],
    "Zoom into a plot": [plot.MOST_ZOOM],
    "Grid of an error surface": [error_surface.RESOLUTIONS[-1]],
    "Sizes in a comparison by evidence": [sizes.MOST_SIZES],
    "Epochs in the history": [history.MOST_RECORDS],
    "Undo steps": [document.MOST_UNDO_STEPS, document.MOST_UNDO_BYTES],
}


def numbers_in(text):
    units, plain = {"": 1, " MB": 2**20, " GB": 2**30, " million": 10**6}, str.maketrans("⁰¹²⁵", "0125", ",")
    found = re.findall(r"([0-9][0-9,]*(?:\.[0-9]+)?)([⁰¹²⁵]*)( MB| GB| million|)", text)
    return [
        float(f"1e{power.translate(plain)}" if power else digits.translate(plain)) * units[unit]
        for digits, power, unit in found
    ]


def test_the_page_gives_the_numbers_of_the_code():
    rows = re.findall(r"^\| (?!What )(.*?) \| (.*?) \|", PAGE, re.M)
    assert {name: numbers_in(limit) for name, limit in rows} == LIMITS


def hidden(*layers):
    return {"architecture": {"hidden": [{"size": 1} | layer for layer in layers]}}


def wide(*counts):
    return hidden(*({"size": count} for count in counts))


# A change to an experiment, and the limit that its refusal names.
EXPERIMENTS = [
    (wide(*[1] * 13), "12 hidden layers"),
    (wide(513), "512 units"),
    (wide(512, 512, 100), "limit is 300,000"),
    (hidden({"activation": "maxout", "maxout_pieces": 9}), "8 pieces"),
    (hidden({"kind": "convolution", "size": 65}), "64 feature maps"),
    (hidden({"kind": "convolution", "stride": 12}), "1 to 11"),
    ({"head_components": 11}, "10 components"),
    ({"architecture": {"components": 11}}, "10 components"),
    (wide(60, 60) | {"training": {"optimizer": "bfgs"}}, "3,000 weights"),
    ({"regularization": {"l1": 1_000_001}}, "1,000,000"),
    ({"training": {"rate": 1_000_001}}, "1,000,000"),
    ({"training": {"clip": 1_000_001}}, "1,000,000"),
    ({"training": {"schedule_epochs": 1_000_001}}, "1,000,000 epochs"),
    ({"initialization": {"width": 1_000_001}}, "1,000,000"),
    ({"data": {"source": {"points": 5_001}}}, "5,000 points"),
    ({"data": {"copies": {"count": 101}}}, "100 copies"),
    ({"data": {"copies": {"count": 1, "amounts": {"shift": 1_001}}}}, "1,000"),
]
OPTIONS = [
    {"regularize": {"sweeps": {"steps": 31}}},
    {"regularize": {"sweeps": {"starts": 51}}},
    {"regularize": {"sweeps": {"epochs": 100_001}}},
    {"regularize": {"stopping": {"epochs": 1_000_001}}},
    {"regularize": {"invariance": {"epochs": 100_001}}},
    {"regularize": {"priors": {"rescaling": {"c": 0}}}},
    {"activations": {"epochs": 100_001}},
    {"bayes": {"comparison": {"starts": 31}}},
    {"surface": {"grid": 10**6}},
]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    save_project(Project.start(Experiment()), path := tmp_path_factory.mktemp("limits") / "p.nnp")
    return members_of(path)


@pytest.fixture
def refusal(capsys, tmp_path, monkeypatch):
    """What a command says as it fails."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        assert main(line.split()) == 1
        return capsys.readouterr().err

    return run


def write_edited(members, changes):
    fields = overlaid(json.loads(members["project.json"]), changes)
    write_members(Path("p.nnp"), members | {"project.json": json.dumps(fields).encode()})


@pytest.mark.parametrize(("change", "words"), EXPERIMENTS)
def test_an_experiment_beyond_a_limit_is_refused_in_python_and_in_a_file(saved, refusal, change, words):
    with pytest.raises(Refusal, match=words):
        Project.start(
            msgspec.convert(
                overlaid(msgspec.to_builtins(Experiment()), change), Experiment, dec_hook=decode_layer
            )
        )
    write_edited(saved, {"experiment": change})
    assert words in refusal("p.nnp")


@pytest.mark.parametrize("change", OPTIONS)
def test_saved_options_beyond_a_limit_fall_back_to_their_defaults(saved, tmp_path, monkeypatch, change):
    monkeypatch.chdir(tmp_path)
    write_edited(saved, {"view": {"options": change}})
    assert open_document(Path("p.nnp"))[1] == Options()


@pytest.mark.parametrize(
    ("inputs", "targets", "words"),
    [
        (((1.0,),) * 200_001, ((1.0,),) * 200_001, "200,000 rows"),
        (((1.0,) * 2_001,), ((1.0,),), "2,000 inputs"),
        (((1.0,),), (tuple(np.eye(101)[0]),), "100 classes"),
    ],
    ids=["rows", "inputs", "classes"],
)
def test_listed_examples_have_the_limits_of_a_table(inputs, targets, words):
    with pytest.raises(Refusal, match=words):
        dataset.Dataset(
            dataset.Data(Listed(inputs, targets, "multiclass" if "class" in words else "regression"))
        )


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--hidden " + ",".join("1" * 13), "12 hidden layers"),
        ("--hidden 513", "512 units"),
        ("--hidden 512,512,100", "300,000"),
        ("--hidden 60,60 --optimizer bfgs", "3,000 weights"),
        ("--hidden 50,50 --evidence", "2,000 free weights"),
        ("--task mixture --components 11", "10 components"),
        ("--decay 1000001", "1,000,000"),
        ("--dropout 0.95", "0.9"),
        ("--schedule cosine", "1,000,000 epochs"),
    ],
)
def test_the_command_line_refuses_before_it_trains(refusal, flags, words):
    Path("t.csv").write_text("x,t\n1,2\n2,1\n3,5\n")
    assert words in refusal(f"train t.csv --target t --epochs 1000000000 {flags}")
