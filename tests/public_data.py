"""Reference data that is read in place, from a `shared` folder beside the checkout."""

import os
from pathlib import Path

import pytest

SHARED = Path(os.environ.get("TRAJLAB_SHARED", Path(__file__).resolve().parents[2] / "shared"))


def shared(name):
    path = SHARED / name
    if not path.exists():
        reason = f"{name} is not in the shared folder; set TRAJLAB_SHARED"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return path
