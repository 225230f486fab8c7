"""PyTorch modules, read directly and through both of PyTorch's exporters."""

import numpy as np
import pytest
from import_cases import outline, predicted

from playground.data.dataset import Batch
from playground.files.importing import read_model
from playground.messages import Refusal
from playground.progress import unobserved
from playground.topics.hessian.exact import exact_hessian
from playground.topics.imported import project_of

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore")]
NAMES = ["mlp", "smooth", "bent", "pixels", "residual", "lenet", "normalized"]


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def cases(torch):
    import torch_cases

    return torch_cases


def gap(network, module, rows):
    return np.abs(
        predicted(network, rows.numpy()) - module(rows).detach().numpy().reshape(len(rows), -1)
    ).max()


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    ("dynamo", "opset", "is_dynamic"),
    [
        (False, 9, False),
        (False, 11, True),
        (False, 13, False),
        (False, 17, True),
        (False, 20, True),
        (True, 18, True),
        (True, 20, False),
        (True, 23, True),
    ],
)
def test_an_exported_module_predicts_the_same(
    tmp_path, cases, record_property, name, dynamo, opset, is_dynamic
):
    if dynamo:
        pytest.importorskip("onnxscript")
    module, rows = cases.made(name)
    network = read_model(cases.export(module, rows, tmp_path / "model.onnx", dynamo, opset, is_dynamic))
    record_property("gap", float(found := gap(network, module, rows)))
    assert found < 1e-5
    assert outline(network) == outline(read_model(module, rows[0].numpy()))


@pytest.mark.parametrize("name", NAMES)
def test_a_module_predicts_the_same_and_is_left_as_it_was(torch, cases, record_property, name):
    module, rows = cases.made(name)
    module.train()(rows).sum().backward()
    before = {key: each.clone() for key, each in module.state_dict().items()}
    gradients, random = [each.grad.clone() for each in module.parameters()], torch.get_rng_state()
    network = read_model(module, rows[0].numpy().ravel())
    assert all(each.training for each in module.modules())
    assert all(
        each.dtype == before[key].dtype and each.equal(before[key])
        for key, each in module.state_dict().items()
    )
    assert all(each.grad.equal(old) for each, old in zip(module.parameters(), gradients, strict=True))
    assert torch.get_rng_state().equal(random)
    record_property("gap", float(found := gap(network, module.eval(), rows)))
    assert found < 1e-5


def small_modules(nn, cases):
    shared = nn.Linear(4, 4)
    maps = nn.Conv2d(1, 2, 3, padding=1), nn.Tanh(), nn.MaxPool2d(2), nn.Conv2d(2, 2, 2), nn.GELU()
    return {
        "mlp": (cases.mlp(4, 5, 3, 2), (4,)),
        "activations": (cases.chain(nn.GELU(), nn.SiLU(), nn.LeakyReLU(0.1), nn.PReLU(), nn.ELU(0.7)), (4,)),
        "maps": (nn.Sequential(*maps, nn.AvgPool2d(2), nn.Flatten(), nn.Linear(2, 3, bias=False)), (1, 6, 6)),
        "shared": (nn.Sequential(shared, nn.Tanh(), shared, nn.Tanh(), nn.Linear(4, 1)), (4,)),
        "residual": (nn.Sequential(nn.Linear(4, 5), nn.Tanh(), cases.Block(5, 3), nn.Linear(5, 1)), (4,)),
    }


@pytest.mark.parametrize("name", ["mlp", "activations", "maps", "shared", "residual"])
def test_a_float64_module_keeps_its_weights_and_its_hessian(torch, cases, record_property, name):
    torch.manual_seed(1)
    module, shape = small_modules(torch.nn, cases)[name]
    parameters = dict(module.double().named_parameters())
    for each in parameters.values():
        each.data.normal_(0, 0.7)
    flat = torch.nn.utils.parameters_to_vector(parameters.values()).detach()
    project = project_of(read_model(module, input_shape=shape))
    assert project.weights.tolist() == flat.tolist()

    rows = torch.randn(7, *shape, dtype=torch.float64)
    targets = torch.randn_like(module(rows))

    def error(weights):
        parts = weights.split([each.numel() for each in parameters.values()])
        own = {key: part.view_as(each) for (key, each), part in zip(parameters.items(), parts, strict=True)}
        outputs = torch.func.functional_call(module, own, (rows,))
        return 0.5 * ((outputs - targets) ** 2).sum() / len(rows)

    batch = Batch(rows.flatten(1).numpy().T, targets.numpy().T)
    found = exact_hessian(project.objective, project.weights, batch, unobserved)
    record_property(
        "hessian", float(difference := np.abs(found - torch.func.hessian(error)(flat).numpy()).max())
    )
    assert difference < 1e-9


def test_log_softmax_becomes_the_softmax_head(torch, cases):
    module, rows = torch.nn.Sequential(cases.mlp(4, 3), torch.nn.LogSoftmax(1)), torch.randn(5, 4)
    network = read_model(module)
    assert network.head == "softmax"
    assert ["logarithms" in note for note in network.notes] == [True]
    assert np.log(predicted(network, rows.numpy())) == pytest.approx(module(rows).detach().numpy(), abs=1e-5)


def test_modules_that_are_refused(torch, cases):
    nn = torch.nn

    class Branching(nn.Linear):
        def forward(self, x):
            return super().forward(x) * (2 if x.abs().sum() > 0 else 1)

    for module, shape, message in [
        (cases.LeNet(), None, "input_shape"),
        (cases.LeNet(), (1, 20, 20), "does not run"),
        (cases.chain(nn.GroupNorm(2, 4)), None, "parts of a layer"),
        (cases.chain(nn.Hardswish()), None, "HardSwish"),
        (cases.chain(nn.Mish()), None, "none of the playground’s activations"),
        (nn.LazyLinear(2), (3,), "lazy"),
        (nn.Linear(3000, 3000, device="meta"), None, "32 MB"),
        (Branching(2, 2), None, "would differ"),
    ]:
        with pytest.raises(Refusal, match=message):
            read_model(module, input_shape=shape)
