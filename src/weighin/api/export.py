"""Writes fitted models for other tools."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from weighin.errors import InputError
from weighin.model.model import Model, Predictor
from weighin.storage.folders import replacing_file


def export_models(models: Sequence[Predictor], path: str | PathLike[str]) -> Path:
    """Write .onnx or .mat, by the suffix. The models share their inputs, and their outputs are joined."""
    from weighin.interchange.mat_export import mat_bytes
    from weighin.interchange.onnx_export import onnx_bytes

    path = Path(path).expanduser()
    writers = {".onnx": onnx_bytes, ".mat": mat_bytes}
    if path.suffix.lower() not in writers:
        raise InputError(f"A model is exported as .onnx or .mat; got {path.name}.")
    # The outputs of one imported model each refer to it.
    distinct = list({id(model): model for model in models}.values())
    networks = [model for model in distinct if isinstance(model, Model)]
    if len(networks) < len(distinct):
        raise InputError("This model only predicts: it has no weights to export.")
    content = writers[path.suffix.lower()](networks)
    with replacing_file(path) as draft:
        draft.write_bytes(content)
    return path
