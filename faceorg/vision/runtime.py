"""Run a prepared network on onnxruntime."""

from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from faceorg.errors import FaceorgError

Floats = NDArray[np.float32]


class Network:
    """Runs on the thread that calls it, and any number may call at once: a photo a core beats sharing each photo."""

    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # it would keep a plan, and its memory, for each shape of photo
        options.log_severity_level = 3
        try:
            self._session = onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's errors share no other base
            message = f"Cannot load the prepared model {path}. Delete it, and it will be made again. ({error})"
            raise FaceorgError(message) from error
        self._input = self._session.get_inputs()[0].name
        self._outputs = [output.name for output in self._session.get_outputs()]

    def __call__(self, planes: Floats) -> dict[str, Floats]:
        """The outputs by name, for one image of 3 × height × width."""
        results = self._session.run(self._outputs, {self._input: planes[None]})
        return {name: result[0] for name, result in zip(self._outputs, results, strict=True)}
