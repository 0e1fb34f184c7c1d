"""Run a network on onnxruntime: on a GPU if it has a provider for one, else on the CPU."""

import logging
from functools import cache
from pathlib import Path
from typing import Any

import onnxruntime

from faceorg.errors import FaceorgError
from faceorg.vision.detection import Floats

_log = logging.getLogger(__name__)
_CPU = "CPUExecutionProvider"
# Not DirectML, whose sessions cannot be shared by threads, nor Core ML, which wants inputs of one size.
_GPUS = ("CUDAExecutionProvider", "MIGraphXExecutionProvider", "ROCMExecutionProvider")


class Network:
    """A network that runs on the calling thread. Many may call at once, as one photo per core is the fastest."""

    def __init__(self, path: Path) -> None:
        self._session = session(path)
        self._input = self._session.get_inputs()[0].name
        self._outputs = [output.name for output in self._session.get_outputs()]

    def __call__(self, planes: Floats) -> dict[str, Floats]:
        """Return the outputs by name, for one image of 3 × height × width."""
        results = self._session.run(self._outputs, {self._input: planes[None]})
        return {name: result[0] for name, result in zip(self._outputs, results, strict=True)}


def session(path: Path) -> Any:
    available = onnxruntime.get_available_providers()
    for gpu in (name for name in _GPUS if name in available):
        try:
            if gpu == _GPUS[0] and hasattr(onnxruntime, "preload_dlls"):
                onnxruntime.preload_dlls()  # finds CUDA libraries that pip installed
            started = _start(path, [gpu, _CPU])
        except Exception as error:  # onnxruntime's errors share no other base
            _give_up(gpu, str(error).partition("\n")[0])
            continue
        if gpu in started.get_providers():
            return started
        _give_up(gpu, "it did not start")
    try:
        return _start(path, [_CPU])
    except Exception as error:
        advice = " Delete it, and it will be made again." if path.parent.name == "prepared" else ""
        raise FaceorgError(f"Cannot load the model {path}.{advice} ({error})") from error


def _start(path: Path, providers: list[str]) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # it would keep a plan, and its memory, for each shape of photo
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(str(path), options, providers=providers)


@cache  # so that each warning is given once
def _give_up(gpu: str, cause: str) -> None:
    _log.warning("Cannot use the GPU through %s: %s. The face models will run on the CPU.", gpu, cause)
