"""The file that holds an airspace's result."""

import json
from typing import Any

AIRSPACE_NAME = "airspace.json"


def airspace_file(result: dict[str, Any]) -> bytes:
    return json.dumps(result, indent=1).encode() + b"\n"
