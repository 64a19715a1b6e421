import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import weighin

SCRIPT = """
import numpy
from weighin.kernels import series
values = numpy.ones((1, 2), numpy.float32)
series.whiten(values, numpy.arange(2), 0.25, False, False)
print(series.__file__, values[0, 1], sep="\\n")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the user's cache folder is found another way")
@pytest.mark.parametrize("home_is_writable", [True, False])
def test_kernels_run_from_a_folder_that_cannot_be_written(tmp_path, home_is_writable):
    """A file in a folder's place stops every user, where permissions would not stop root."""
    install, home = tmp_path / "site/weighin", tmp_path / "home"
    shutil.copytree(Path(weighin.__file__).parent, install, ignore=shutil.ignore_patterns("__pycache__"))
    (install / "kernels/__pycache__").touch()
    home.mkdir() if home_is_writable else home.touch()
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("NUMBA", "XDG"))}
    environment |= {"HOME": str(home), "PYTHONPATH": str(install.parent)}
    done = subprocess.run([sys.executable, "-c", SCRIPT], env=environment, capture_output=True, text=True)
    assert done.stdout.splitlines() == [str(install / "kernels/series.py"), "0.75"], done.stderr
    if home_is_writable:
        assert list(home.rglob("*.nbi"))


def test_the_run_that_compiles_gives_the_same_numbers_as_the_next(tmp_path):
    script = "from weighin import *; print(list(analyze(example().frame[:300], target=10).table.effect))"
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    first = subprocess.check_output([sys.executable, "-c", script], env=environment)
    assert list(tmp_path.rglob("*.nbi"))
    assert subprocess.check_output([sys.executable, "-c", script], env=environment) == first
