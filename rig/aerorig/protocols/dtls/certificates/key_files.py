"""Reads users' certificate and key files, with passwords from the environment."""

import os
from pathlib import Path

from aerorig.core.errors import UsageError
from aerorig.core.ids import Side
from aerorig.core.user_files import read_bytes
from aerorig.targets.agent import Agent
from aerorig.targets.caller import RefusedError
from aerorig.targets.messages import Imported

PASSWORD_VARIABLE = "AERORIG_KEY_PASSWORD"


def read_files(
    certificate_agent: Agent, side: Side, file: Path, key: Path | None = None
) -> Imported:
    """Read a file of certificates, and perhaps the leaf's key. `side` chooses the password."""
    for_side = f"AERORIG_{side.upper()}_KEY_PASSWORD"
    variable = for_side if os.environ.get(for_side) else PASSWORD_VARIABLE
    password = os.environb.get(variable.encode(), b"").decode(errors="replace") or None
    key_bytes = read_bytes(key) if key else None
    try:
        return certificate_agent.read_credentials(read_bytes(file), key_bytes, password)
    except RefusedError as refusal:
        message = refusal.reason
    if "password" in message:
        message += f"; check {variable}" if password else f"; set {variable} or {for_side}"
    elif key == file and "private key" in message.lower():
        message += f"; if the key has a file of its own, set {side}_key"
    files = f"{file} with {key}" if key not in (None, file) else file
    raise UsageError(f"{files}: {message}")


def leaf_algorithm(chain: Imported, file: Path) -> str:
    leaf = chain.certificates[0]
    if leaf.algorithm is None:
        raise UsageError(
            f"{file}: its key is {leaf.key_type}, which is not among the certificate algorithms "
            "that `aerorig algorithms` lists"
        )
    return leaf.algorithm
