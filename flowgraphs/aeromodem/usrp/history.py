"""A receiver's recent samples, so that a burst that failed can be looked at afterwards."""

import os
import time
import weakref

import numpy as np
from gnuradio import blocks, gr

from aeromodem.waveforms import Samples

_SAMPLE_BYTES = gr.sizeof_gr_complex
_MOST_BYTES = 2**27
_LOOKS = 2000
_LOOK_S = 0.001


class History:
    """GNU Radio writes to a file in memory, so no Python runs in the samples' path.

    Truncating the file frees its memory and leaves the writer's place alone, so a sample's number
    always gives its offset.
    """

    def __init__(self) -> None:
        self._file = os.memfd_create("samples")
        self._kept_from = 0
        weakref.finalize(self, os.close, self._file)
        self.sink = blocks.file_descriptor_sink(_SAMPLE_BYTES, os.dup(self._file))

    def limit(self) -> None:
        """Start afresh once it is full."""
        if (self._written() - self._kept_from) * _SAMPLE_BYTES > _MOST_BYTES:
            os.ftruncate(self._file, 0)
            self._kept_from = self._written()

    def await_samples(self, count: int) -> None:
        """The writer has a thread of its own, which may be behind the receiver's."""
        for _ in range(_LOOKS):
            if self._written() >= count:
                return
            time.sleep(_LOOK_S)

    def read(self, first: int, count: int) -> "Samples | None":
        """Give as many of those samples as have arrived, or None if the first isn't held."""
        if not self._kept_from <= first < self._written():
            return None
        data = os.pread(self._file, count * _SAMPLE_BYTES, first * _SAMPLE_BYTES)
        return np.frombuffer(data, np.complex64, len(data) // _SAMPLE_BYTES)

    def _written(self) -> int:
        return int(os.lseek(self._file, 0, os.SEEK_CUR) // _SAMPLE_BYTES)
