"""Runs the harness of `parsers` that AERORIG_FUZZ names, with libFuzzer's arguments."""

import os
import sys

import atheris

if __name__ == "__main__":
    # Atheris can't see through the editable install's loader. The source is on the path too.
    sys.meta_path = [each for each in sys.meta_path if "ScikitBuild" not in repr(each)]
    with atheris.instrument_imports(include=["aerorig"]):
        from tests.fuzz.parsers import HARNESSES
    atheris.Setup(sys.argv, HARNESSES[os.environ["AERORIG_FUZZ"]])
    atheris.Fuzz()
