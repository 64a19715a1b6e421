import numpy as np
import pytest
import scipy.io

from weighin.errors import InputError
from weighin.interchange.matlab import read_matlab


def close(found, expected):
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-10)


@pytest.mark.parametrize(
    ("file", "network", "scaling", "inputs", "saved"),
    [
        ("psobp_roughness", "net", ("ps_input", "ps_output"), "P_train", "T_sim1"),
        ("psobp_roughness", "net", ("ps_input", "ps_output"), "P_test", "T_sim2"),
        ("psobp_roughness", "net0", ("ps_input", "ps_output"), "P_train", "T0_sim1"),
        ("psobp_roughness", "net", ("ps_input", "none"), "P_train", "t_sim1"),
        ("psobp_roughness", "net", None, "p_train", "t_sim1"),
        ("fitnet_octane", None, None, "X", "output"),
        ("turning_2out", None, None, "i", "fg_outputs"),
    ],
)
def test_real_files_give_matlabs_own_predictions(file, network, scaling, inputs, saved, shared, run):
    path = shared / "data" / "models" / f"{file}.mat"
    variables = scipy.io.loadmat(path)
    values = variables[inputs] if inputs == "X" else variables[inputs].T
    close(run(read_matlab(path, network, scaling), values), variables[saved].T)


@pytest.mark.parametrize(
    "steps", [(), ("mapminmax",), ("mapstd",), ("removeconstantrows", "mapstd", "mapminmax")]
)
@pytest.mark.parametrize("transfers", [("logsig", "poslin", "purelin"), ("tansig", "purelin", "tansig")])
def test_built_in_steps(steps, transfers, matlab, rows, run):
    net, simulate = matlab.network(rows, 3 * rows[:, :2], (5, 3), transfers, steps, steps)
    close(run(read_matlab(matlab.save(any_name=net)), rows), simulate(rows))


@pytest.mark.parametrize("last", ["purelin", "logsig"])
def test_constant_rows_keep_their_places(last, matlab, rows, run):
    rows[:, 1] = 9
    steps = ("removeconstantrows", "mapminmax")
    net, simulate = matlab.network(rows, rows[:, :3], (4,), ("tansig", last), steps, steps)
    imported = read_matlab(matlab.save(net=net))
    assert imported.constant == (1,)
    assert imported.network.weights[0].any(axis=1).tolist() == [True, False, True, True]
    close(run(imported, rows), simulate(rows))


def test_a_constant_row_passes_through_mapminmax(matlab, rows, run):
    rows[:, 2] = 0.5
    net, simulate = matlab.network(rows, rows[:, 0])
    close(run(read_matlab(matlab.save(net=net)), rows), simulate(rows))


def test_weights_stay_as_trained_under_outside_scaling(matlab, rows, run):
    ps_in, scale, _ = matlab.process("mapstd", rows.T)
    ps_out, scale_target, reverse = matlab.process("mapminmax", rows.T[:1])
    net, simulate = matlab.network(scale(rows.T).T, scale_target(rows.T[:1]).T)
    imported = read_matlab(matlab.save(net=net, ps_in=ps_in, ps_out=ps_out), scaling=("ps_in", "ps_out"))
    close(run(imported, rows), reverse(simulate(scale(rows.T).T).T).T)
    close(imported.network.weights[0], net["IW"][0, 0].T)
    close(imported.ranges, np.column_stack([rows.min(axis=0), rows.max(axis=0)]))


def test_a_layer_without_biases_and_the_oldest_layout(matlab, rows, run):
    net, simulate = matlab.network(rows / 500, rows[:, 0], before=(), after=())
    net["biasConnect"][1] = 0
    shift = net["b"][1, 0].item()
    net["b"][1, 0] = np.zeros((0, 0))
    net["inputs"][0, 0] = net["outputs"][0, 1] = {"size": 1.0}
    close(run(read_matlab(matlab.save(net=net)), rows / 500), simulate(rows / 500) - shift)


def test_several_networks_are_listed_wherever_they_are_kept(matlab, rows, run):
    (first, _), (second, simulate) = (matlab.network(rows, rows[:, 0], (size,)) for size in (2, 3))
    kept = matlab.cell([matlab.instance(first), matlab.instance(second)])
    path = matlab.save(net=first, nets=kept, best={"net": matlab.instance(first)})
    with pytest.raises(InputError, match=r"--network: net, nets\{1\}, nets\{2\}, best.net"):
        read_matlab(path)
    with pytest.raises(InputError, match="no network 'nett'"):
        read_matlab(path, "nett")
    close(run(read_matlab(path, "nets{2}"), rows), simulate(rows))


def test_version_7_3(matlab, rows, run):
    import matio

    net, simulate = matlab.network(rows, rows[:, 0])
    path = matlab.save(net=net)
    matio.save_to_mat(str(path), matio.load_from_mat(str(path)), version="v7.3")
    close(run(read_matlab(path), rows), simulate(rows))


def put(container, key, value):
    container[key] = value


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda net: put(net["inputConnect"], 2, 1), "skip connection from the inputs to layer 3"),
        (lambda net: put(net["layerConnect"], (2, 0), 1), "skip connection from layer 1 to layer 3"),
        (lambda net: put(net["layerConnect"], (0, 0), 1), "recurrent connection"),
        (lambda net: put(net["outputConnect"], (0, 0), 1), "other than its last"),
        (lambda net: put(net["inputWeights"][0, 0], "delays", [1.0, 2.0]), "time delays"),
        (lambda net: put(net["inputWeights"][0, 0], "weightFcn", "dist"), "uses dist"),
        (lambda net: put(net["layers"][1, 0], "transferFcn", "radbas"), "Layer 2 uses radbas"),
        (lambda net: put(net["layers"][1, 0], "netInputFcn", "netprod"), "uses netprod"),
        (lambda net: put(net["inputs"][0, 0]["processFcns"], (0, 0), "processpca"), "processpca step"),
        (lambda net: put(net["IW"], (0, 0), np.zeros((3, 0))), "before it was trained"),
        (lambda net: put(net, "inputs", net["inputs"].repeat(2)), "2 separate input sources"),
    ],
)
def test_what_cannot_be_represented_is_refused_by_name(change, words, matlab, rows):
    net, _ = matlab.network(rows, rows[:, 0], (3, 3))
    change(net)
    with pytest.raises(InputError, match=words):
        read_matlab(matlab.save(net=net))


def test_wrong_names_and_files(matlab, rows):
    net, _ = matlab.network(rows, rows[:, :2])
    path = matlab.save(net=net, ps=matlab.process("mapminmax", rows.T[:3])[0])
    with pytest.raises(InputError, match=r"called 'ps_input'. It has: ps"):
        read_matlab(path, scaling=("ps_input", "none"))
    with pytest.raises(InputError, match="for 3 variables, where the network has 4"):
        read_matlab(path, scaling=("ps", "none"))
    with pytest.raises(InputError, match="holds no MATLAB network"):
        read_matlab(matlab.save(x=rows))
