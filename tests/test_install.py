import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import weighin

SCRIPT = """
import numpy
from weighin.network import kernels
print(kernels.__file__, round(kernels.fast_tanh(numpy.float32(1)), 3), sep="\\n")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the user's cache folder is found another way")
@pytest.mark.parametrize("home_is_writable", [True, False])
def test_kernels_run_from_a_folder_that_cannot_be_written(tmp_path, home_is_writable):
    """A file in a folder's place stops every user, where permissions would not stop root."""
    install, home = tmp_path / "site/weighin", tmp_path / "home"
    shutil.copytree(Path(weighin.__file__).parent, install, ignore=shutil.ignore_patterns("__pycache__"))
    (install / "network/__pycache__").touch()
    home.mkdir() if home_is_writable else home.touch()
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("NUMBA", "XDG"))}
    environment |= {"HOME": str(home), "PYTHONPATH": str(install.parent)}
    done = subprocess.run([sys.executable, "-c", SCRIPT], env=environment, capture_output=True, text=True)
    assert done.stdout.splitlines() == [str(install / "network/kernels.py"), "0.762"], done.stderr
    if home_is_writable:
        assert list(home.rglob("*.nbi"))
