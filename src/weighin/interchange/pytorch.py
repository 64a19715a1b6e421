"""PyTorch's `nn.Sequential` of linear layers and activations, as it behaves in `eval` mode."""

from typing import Any

from weighin.arrays import Floats
from weighin.errors import InputError
from weighin.interchange.chain import Chain, Imported, batch_normalise

# Log-probabilities are read as the probabilities that they stand for.
_ACTIVATIONS = {
    "Tanh": "tanh",
    "Sigmoid": "logistic",
    "ReLU": "relu",
    "Softmax": "softmax",
    "LogSoftmax": "softmax",
}
_IDLE = ("Identity", "Dropout", "AlphaDropout", "Flatten")


def from_pytorch(module: Any) -> Imported:
    chain = Chain()
    _add(chain, module)
    return chain.finish()


def _add(chain: Chain, module: Any) -> None:
    kind = _kind(module)
    if kind == "Sequential":
        for layer in module:
            _add(chain, layer)
    elif kind == "Linear":
        chain.dense(_numbers(module.weight).T, 0 if module.bias is None else _numbers(module.bias))
    elif kind == "BatchNorm1d" and module.track_running_stats:
        gain, offset = (_numbers(module.weight), _numbers(module.bias)) if module.affine else (1, 0)
        variance = _numbers(module.running_var) + module.eps
        batch_normalise(chain, _numbers(module.running_mean), variance, gain, offset)
    elif kind in _ACTIVATIONS and getattr(module, "dim", None) in (None, 1, -1):
        chain.activate(_ACTIVATIONS[kind])
    elif kind not in _IDLE:
        raise InputError(
            f"The PyTorch module {type(module).__name__}({module.extra_repr()}) cannot be represented. "
            f"weighin reads an nn.Sequential of Linear, BatchNorm1d, Dropout, {', '.join(_ACTIVATIONS)}. A "
            "module with its own forward can be exported to ONNX, or given a predict method."
        )


def _kind(module: Any) -> str:
    """The name of the torch.nn class whose `forward` this module runs unaltered, or nothing."""
    from torch import nn

    if module._forward_hooks or module._forward_pre_hooks or "forward" in vars(module):
        raise InputError(
            f"The PyTorch module {type(module).__name__} has a forward hook, which may alter it."
        )
    for kind in ("Sequential", "Linear", "BatchNorm1d", *_ACTIVATIONS, *_IDLE):
        known = getattr(nn, kind)
        if isinstance(module, known) and type(module).forward is known.forward:
            return kind
    return ""


def _numbers(tensor: Any) -> Floats:
    array: Floats = tensor.detach().cpu().double().numpy()
    return array
