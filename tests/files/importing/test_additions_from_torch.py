"""PyTorch's normalization, dropout and residual sums become the playground's own, and train alike."""

import numpy as np
import pytest
from files.test_model_additions import dense, maps
from files.test_models import loaded
from import_cases import predicted

from playground import import_model
from playground.files.importing import notes, read_model
from playground.topics.backprop.walk import trace_next_update

torch = pytest.importorskip("torch")
nn, functional = torch.nn, torch.nn.functional
pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore")]


class Plus(nn.Sequential):
    def forward(self, x):
        return x + super().forward(x)


class Formula(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, x):
        return self.function(x, self.training)


class WrittenOut(nn.LayerNorm):
    def __init__(self, size, unbiased=False):
        super().__init__(size)
        self.unbiased = unbiased

    def forward(self, x):
        variance = x.var(-1, keepdim=True, unbiased=self.unbiased)
        if self.unbiased:
            return self.weight * (x - x.mean(-1, keepdim=True)) / torch.sqrt(variance + 1e-3) + self.bias
        return (x - x.mean(-1, keepdim=True)) * torch.rsqrt(variance + 1e-3) * self.weight + self.bias


def linear(**settings):
    return nn.Linear(4, 4, **settings)


def conv(inputs=2):
    return nn.Conv2d(inputs, 2, 3, padding=1)


def last(size=4):
    return nn.Sequential(nn.Flatten(), nn.Linear(size, 2))


def summary(network):
    """For each hidden layer: its activation, and what is added to it."""
    return [
        " ".join(
            filter(None, [each.activation, each.norm, each.dropout and f"p={each.dropout}"])
            if each.has_weights
            else [each.kind]
        )
        + (f" +{each.residual}" if each.residual else "")
        for each in network.architecture.hidden
    ]


BN, BN2, LN, DROP, RELU, TANH = nn.BatchNorm1d, nn.BatchNorm2d, nn.LayerNorm, nn.Dropout, nn.ReLU(), nn.Tanh()
# These train exactly as their source does. Each has its modules, its layers here, and its notes.
EXACT = {
    "batch": (lambda: [linear(bias=False), BN(4, eps=1e-3), nn.PReLU(), last()], ["prelu batch"], []),
    "layer": (lambda: [linear(), LN(4), nn.GELU(), last()], ["gelu layer"], []),
    "nothing learned": (
        lambda: [linear(), LN(4, elementwise_affine=False), nn.SiLU(), linear(), BN(4, affine=False), last()],
        ["swish layer", "identity batch"],
        [],
    ),
    "no shift": (lambda: [linear(), LN(4, bias=False), TANH, last()], ["tanh layer"], []),
    "written out": (lambda: [linear(), WrittenOut(4), TANH, last()], ["tanh layer"], []),
    "residuals": (
        lambda: [Plus(linear(), LN(4), TANH), Plus(linear(), RELU, linear()), Plus(linear(), TANH), last()],
        ["tanh layer +1", "relu", "identity +2", "tanh +1"],
        [],
    ),
    "pre-norm": (
        lambda: [linear(), *(Plus(LN(4), linear(), nn.GELU(), linear()) for _ in range(2)), last()],
        ["identity", *["identity layer", "gelu", "identity +3"] * 2],
        [notes.CARRIED],
    ),
    "post-norm": (
        lambda: [LN(4), Plus(linear(), TANH), LN(4), last()],
        ["identity layer", "tanh +1", "identity layer"],
        [notes.CARRIED],
    ),
    "last": (
        lambda: [nn.Linear(4, 3), TANH, nn.Linear(3, 2), LN(2, eps=0.1)],
        ["tanh", "identity layer"],
        [],
    ),
    "maps": (
        lambda: [conv(1), BN2(2), nn.MaxPool2d(2), RELU, Plus(conv(), nn.GroupNorm(1, 2), TANH), last(8)],
        ["relu batch", "maximum", "tanh layer +1"],
        [],
    ),
    "resnet": (
        lambda: [conv(1), RELU, Plus(conv(), BN2(2), RELU, conv(), BN2(2)), RELU, last(32)],
        ["relu", "relu batch", "identity batch +2", "relu"],
        [notes.CARRIED],
    ),
    "flattened maps": (
        lambda: [conv(1), TANH, nn.Flatten(), LN(32), last(32)],
        ["tanh", "identity layer"],
        [notes.CARRIED],
    ),
}
OTHERS = {
    "dropout": (
        lambda: [Plus(linear(), BN(4), TANH, DROP(0.3)), linear(), DROP(0.2), RELU, last()],
        ["tanh batch p=0.3 +1", "relu p=0.2"],
        [],
    ),
    "functional dropout": (
        lambda: [linear(), nn.SELU(), Formula(lambda x, on: functional.dropout(x, 0.1, on)), last()],
        ["elu p=0.1"],
        [],
    ),
    "dropout twice": (lambda: [linear(), TANH, DROP(), DROP(), last()], ["tanh p=0.75"], []),
    "dropout without a place": (
        lambda: [DROP(), linear(), DROP(), TANH, Plus(linear(), TANH), DROP(), linear(), DROP(0.95), last()],
        ["tanh", "tanh +1", "identity"],
        [notes.NO_DROPOUT],
    ),
    "dropout of maps": (lambda: [conv(1), RELU, nn.Dropout2d(), last(32)], ["relu"], [notes.NO_DROPOUT]),
    "dropout in a branch": (
        lambda: [linear(), TANH, Plus(DROP(), linear(), TANH), last()],
        ["tanh", "tanh +1"],
        [notes.NO_DROPOUT],
    ),
    "noise": (
        lambda: [linear(), TANH, DROP(), Formula(lambda x, on: x + torch.randn_like(x) if on else x), last()],
        ["tanh p=0.5"],
        [notes.ONLY_PREDICTING],
    ),
    "batch after": (lambda: [linear(), RELU, BN(4), last()], ["relu"], [notes.FOLDED]),
    "batch last": (lambda: [linear(), TANH, linear(), BN(4), nn.Sigmoid()], ["tanh"], [notes.FOLDED]),
    "momentum": (
        lambda: [linear(), BN(4, momentum=0.3), nn.ReLU6(), last()],
        ["hard_logistic batch"],
        [notes.OTHER_MOMENTUM],
    ),
    "sum before": (
        lambda: [linear(), BN(4), TANH, Plus(linear(), BN(4)), RELU, last()],
        ["tanh batch", "relu"],
        [notes.FOLDED, notes.FROZEN_SUM],
    ),
    "unbiased": (lambda: [linear(), WrittenOut(4, True), TANH, last()], ["tanh layer"], []),
    "by position": (
        lambda: [conv(1), LN([2, 4, 4]), last(32)],
        ["identity layer"],
        [notes.BY_POSITION],
    ),
}
CASES = EXACT | OTHERS


def made(name):
    torch.manual_seed(0)
    module = nn.Sequential(*CASES[name][0]()).double().train()
    rows = torch.randn(8, *((1, 4, 4) if isinstance(module[0], nn.Conv2d) else (4,)), dtype=torch.float64)
    for weights in module.parameters():
        weights.data += 0.3 * torch.randn_like(weights)
    module(rows + 1)  # This moves the running statistics.
    return module, rows


def gap(found, module, rows):
    return np.abs(found - module.eval()(rows).detach().numpy()).max()


@pytest.mark.parametrize("name", CASES)
def test_a_module_in_training_mode_gives_its_layers_and_is_left_as_it_was(name):
    module, rows = made(name)
    before, random = {key: each.clone() for key, each in module.state_dict().items()}, torch.get_rng_state()
    network = read_model(module, input_shape=rows.shape[1:])
    assert all(each.training for each in module.modules())
    assert all(each.equal(before[key]) for key, each in module.state_dict().items())
    assert torch.get_rng_state().equal(random)
    assert (summary(network), list(network.notes)) == CASES[name][1:]
    assert gap(predicted(network, rows.numpy()), module, rows) < 1e-7
    assert summary(read_model(module.eval(), input_shape=rows.shape[1:])) == summary(network)


@pytest.mark.parametrize("name", EXACT)
def test_updates_match_pytorchs(record_property, name):
    module, rows = made(name)
    targets, settings = torch.randn(8, 2, dtype=torch.float64), {"optimizer": "sgd", "rate": 0.02, "batch": 4}
    project = import_model(module, rows.numpy(), targets.numpy(), task="regression", **settings)._engine
    optimizer = torch.optim.SGD(module.parameters(), lr=0.02)
    for _ in range(5):
        batch = trace_next_update(project)[0].batch
        optimizer.zero_grad()
        outputs = module(torch.tensor(batch.inputs.T).reshape(-1, *rows.shape[1:]))
        (0.5 * (outputs - torch.tensor(batch.targets.T)) ** 2).sum(1).mean().backward()
        optimizer.step()
        project = project.after_one_update()
    record_property("gap", found := float(gap(project.predict(rows.flatten(1).numpy()), module, rows)))
    assert found < 1e-10


@pytest.mark.parametrize("name", ["layer", "written out", "residuals", "pre-norm", "maps", "batch"])
@pytest.mark.parametrize(("dynamo", "opset"), [(False, 13), (False, 17), (True, 18), (True, 23)])
def test_both_exporters(tmp_path, name, dynamo, opset):
    from torch_cases import export

    if dynamo:
        pytest.importorskip("onnxscript")
    module, rows = made(name)
    module, rows = module.float().eval(), rows.float()
    network = read_model(export(module, rows, tmp_path / "model.onnx", dynamo, opset, is_dynamic=True))
    assert gap(predicted(network, rows.numpy()), module, rows) < 1e-5
    # The exporters themselves may fold a batch normalization into the weights.
    assert summary(network) in (CASES[name][1], [each.replace(" batch", "") for each in CASES[name][1]])


@pytest.mark.parametrize("make", [dense, maps])
@pytest.mark.parametrize("norm", ["layer", "batch"])
def test_the_playgrounds_own_module_comes_back_with_its_settings(tmp_path, make, norm):
    project = make(norm, "tanh")
    rows = project.dataset.examples.inputs[:]
    network = read_model(loaded(project, tmp_path, "torch").Network(), rows[0])
    assert network.architecture.hidden == project.experiment.architecture.hidden
    assert np.abs(predicted(network, rows) - project.predict(rows)).max() < 1e-12
