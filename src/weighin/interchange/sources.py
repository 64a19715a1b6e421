"""Finds out what kind of model the user gave, without importing any tool that it does not come from."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from weighin.errors import InputError
from weighin.interchange.chain import Imported
from weighin.interchange.matlab import read_matlab
from weighin.interchange.onnx_import import from_onnx, read_onnx
from weighin.interchange.pytorch import from_pytorch
from weighin.interchange.scikit import feature_names, from_scikit
from weighin.model.scale import Scale
from weighin.network.network import Network

_PICKLES = (".pkl", ".pickle", ".joblib", ".sav", ".pt", ".pth", ".ckpt")


@dataclass(frozen=True, eq=False)
class Opaque:
    """An object that can only be asked to predict, and the `reason` that its weights cannot be read."""

    model: Any
    reason: str

    @property
    def names(self) -> tuple[str, ...]:
        return feature_names(self.model)

    @property
    def width(self) -> int | None:
        return getattr(self.model, "n_features_in_", None)


def open_model(
    model: Any, network: str | None = None, scaling: Sequence[str | None] | None = None
) -> Imported | Opaque:
    path = Path(model).expanduser() if isinstance(model, str | PathLike) else None
    if (network or scaling) and not (path and path.suffix.lower() == ".mat"):
        raise InputError("--network and --scaling name variables of a .mat file, and the model is not one.")
    if path:
        return _read(path, network, scaling)
    if isinstance(model, Network):
        return Imported(model, (Scale(),) * model.sizes[0], (Scale(),) * model.sizes[-1])
    packages = {kind.__module__.partition(".")[0] for kind in type(model).__mro__}
    if "sklearn" in packages:
        _check_fitted(model)
    try:
        return _convert(model, packages)
    except InputError as error:
        if not callable(getattr(model, "predict", None)):
            raise
        return Opaque(model, str(error))


def _convert(model: Any, packages: set[str]) -> Imported:
    if "sklearn" in packages:
        return from_scikit(model)
    if "torch" in packages and hasattr(model, "forward"):
        if hasattr(model, "predict"):
            raise InputError(
                f"{type(model).__name__} has a predict of its own, which may do more than its layers."
            )
        return from_pytorch(model)
    if type(model).__name__ == "ModelProto":
        return from_onnx(model)
    raise InputError(
        f"{type(model).__name__} is not a network that weighin can read. It takes a .mat or .onnx file, a "
        "scikit-learn MLP, a PyTorch nn.Sequential, a weighin.Network, or any object with predict."
    )


def _read(path: Path, network: str | None, scaling: Sequence[str | None] | None) -> Imported:
    suffix = path.suffix.lower()
    if path.is_dir():
        raise InputError(
            f"{path} is a folder. A model is a .mat or .onnx file; a saved run opens with report."
        )
    if not path.exists():
        raise InputError(f"There is no file {path}.")
    if suffix == ".mat":
        return read_matlab(path, network, scaling)
    if suffix == ".onnx":
        return read_onnx(path)
    if suffix in _PICKLES:
        raise InputError(
            f"{path.name} is a pickle, which can run code when opened, so weighin never opens one. Load it "
            "in Python and pass the object to weighin.explain, or export it to ONNX."
        )
    raise InputError(f"{path.name} is not a .mat or .onnx file. Keras and other tools can export to ONNX.")


def _check_fitted(estimator: Any) -> None:
    from sklearn.exceptions import NotFittedError
    from sklearn.utils.validation import check_is_fitted

    try:
        if type(estimator).__module__.startswith("sklearn."):
            check_is_fitted(estimator)
    except NotFittedError as error:
        raise InputError(f"This {type(estimator).__name__} has not been fitted.") from error
