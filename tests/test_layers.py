"""Data flows one way: a package imports only from the rows above it."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import weighin

ROWS = [
    {"arrays", "errors"},
    {"cluster", "threads"},
    {"tasks"},
    {"kernels"},
    {"network"},
    {"tables"},
    {"model"},
    {"training"},
    {"measures"},
    {"inference"},
    {"pipeline"},
    {"selection", "imaging"},
    {"storage", "interchange"},
    {"report"},
    {"api"},
    {"sklearn", "__init__"},
    {"cli"},
    {"__main__"},
]
ROW_OF = {package: row for row, packages in enumerate(ROWS) for package in packages}
SOURCE = Path(weighin.__file__).parent


def imported_packages(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        for top, package, *_ in ([*name.split("."), ""] for name in names):
            if top == "weighin":
                yield package if package in ROW_OF else "__init__"


def test_each_package_imports_only_from_the_rows_above():
    upward = [
        f"{path.relative_to(SOURCE)} imports {other}"
        for path in sorted(SOURCE.rglob("*.py"))
        for own in [Path(path.relative_to(SOURCE).parts[0]).stem]
        for other in set(imported_packages(path))
        if other != own and ROW_OF[other] >= ROW_OF[own]
    ]
    assert upward == []


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        (
            "from weighin.cli import app; app.application()(['analyze', '-h'], standalone_mode=False)",
            "numpy pandas numba scipy joblib",
        ),
        (
            "import weighin; weighin.analyze(weighin.example().frame[:60], target=10, jobs=1).table",
            "sklearn scipy.stats matplotlib dask distributed torch onnx rasterio matio typer",
        ),
    ],
    ids=["help", "analyze"],
)
def test_heavy_packages_wait_until_they_are_needed(code, unwanted):
    script = f"{code}\nimport sys; print(*sys.modules, file=sys.stderr)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stderr
    assert "weighin" in loaded.split()
    assert set(loaded.split()) & set(unwanted.split()) == set()


def test_every_public_name_can_be_reached():
    assert all(getattr(weighin, name).__name__ == name for name in weighin.__all__)
    assert weighin.__version__[0].isdigit()
    assert not hasattr(weighin, "analyse")
