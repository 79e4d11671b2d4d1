import os
import shutil

import pytest


def installed(program):
    """The path of a server or browser that a test needs. Without it the test is skipped, or in CI fails."""
    path = shutil.which(program, path=os.pathsep.join([os.environ["PATH"], "/usr/sbin"]))
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")
    return path
