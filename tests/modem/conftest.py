import os
from pathlib import Path

import pytest


@pytest.fixture
def recordings():
    """Other people's signals, whose licences keep them out of the project."""
    folder = os.environ.get("AERORIG_RECORDINGS")
    if not folder:
        pytest.skip("AERORIG_RECORDINGS does not name a folder of recordings")
    return Path(folder)
