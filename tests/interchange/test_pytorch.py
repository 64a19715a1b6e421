import numpy as np
import pytest

from weighin.errors import InputError
from weighin.interchange.sources import open_model
from weighin.network.derivatives import hessian, jacobian

torch = pytest.importorskip("torch")
nn = torch.nn


def models():
    torch.manual_seed(0)
    return [
        nn.Linear(4, 2),
        nn.Sequential(nn.Linear(4, 5), nn.Tanh(), nn.Linear(5, 1, bias=False), nn.Sigmoid()),
        nn.Sequential(
            nn.Linear(4, 6), nn.ReLU(), nn.Dropout(), nn.Linear(6, 5), nn.Sigmoid(), nn.Linear(5, 2)
        ),
        nn.Sequential(
            nn.Sequential(nn.Linear(4, 5), nn.Tanh(), nn.Sigmoid()), nn.Linear(5, 3), nn.Softmax(-1)
        ),
        nn.Sequential(nn.Linear(4, 3), nn.Softmax(1)),
    ]


@pytest.mark.parametrize("model", models())
def test_predictions_and_derivatives_match_autograd(model, run):
    values = np.random.default_rng(0).normal(size=(3, 4))
    imported, model = open_model(model), model.double().eval()
    np.testing.assert_allclose(run(imported, values), model(torch.tensor(values)).detach(), atol=1e-13)

    def slopes(row):
        return torch.autograd.functional.jacobian(lambda x: model(x[None])[0], row, create_graph=True)

    first, second = jacobian(imported.network, values), hessian(imported.network, values)
    for at, row in enumerate(torch.tensor(values)):
        np.testing.assert_allclose(first[at].T, slopes(row).detach(), atol=1e-13)
        np.testing.assert_allclose(second[at].T, torch.autograd.functional.jacobian(slopes, row), atol=1e-13)


def test_batch_normalisation_anywhere(rows, run):
    torch.manual_seed(0)
    norms = [nn.BatchNorm1d(size, momentum=1) for size in (4, 5, 5, 2)]
    for norm in norms:
        nn.init.normal_(norm.weight), nn.init.normal_(norm.bias)
    layers = [norms[0], nn.Linear(4, 5), norms[1], nn.ReLU(), norms[2], nn.Linear(5, 2), nn.Tanh(), norms[3]]
    model = nn.Sequential(*layers).double()
    model(torch.tensor(rows))
    np.testing.assert_allclose(
        run(open_model(model), rows), model.eval()(torch.tensor(rows)).detach(), atol=1e-11
    )


class Residual(nn.Sequential):
    def forward(self, values):
        return values + super().forward(values)


def hooked():
    layer = nn.Linear(2, 2)
    layer.register_forward_hook(lambda _, __, output: 2 * output)
    return layer


@pytest.mark.parametrize(
    ("layer", "words"),
    [
        (nn.GELU(), "GELU"),
        (Residual(nn.Linear(2, 2)), "Residual"),
        (nn.Softmax(0), "dim=0"),
        (hooked(), "hook"),
    ],
)
def test_other_layers_are_refused_by_name(layer, words):
    with pytest.raises(InputError, match=words):
        open_model(nn.Sequential(nn.Linear(2, 2), layer))
