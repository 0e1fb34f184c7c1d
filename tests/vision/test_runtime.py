"""The GPU here is simulated: these tests cover the choice of provider, and nothing that runs on one."""

import numpy as np
import onnxruntime
import pytest

from faceorg.progress import silent
from faceorg.vision.backends import runtime
from faceorg.vision.packs import packs

GPU, CPU = "ROCMExecutionProvider", "CPUExecutionProvider"


@pytest.mark.parametrize("gpu", ["works", "raises", "is dropped"])
def test_a_gpu_is_tried_first_and_its_failure_is_said_once(models, monkeypatch, caplog, gpu):
    real, asked = onnxruntime.InferenceSession, []

    def start(path, options, providers):
        asked.append(providers)
        if GPU in providers and gpu == "raises":
            raise RuntimeError("no driver")
        session = real(path, options, providers=[CPU])
        if gpu == "works":
            session.get_providers = lambda: providers
        return session

    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [GPU, CPU])
    monkeypatch.setattr(onnxruntime, "InferenceSession", start)
    runtime._give_up.cache_clear()
    for _ in range(2):
        network = runtime.Network(packs.networks(models, silent).detector)
    assert "cls_8" in network(np.zeros((3, 32, 32), np.float32))
    assert asked == ([[GPU, CPU]] if gpu == "works" else [[GPU, CPU], [CPU]]) * 2
    assert caplog.text.count("will run on the CPU") == (gpu != "works")
