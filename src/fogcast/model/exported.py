"""Running an exported belief network."""

from pathlib import Path

import numpy as np
import onnxruntime

from fogcast.errors import FogcastError
from fogcast.files import read_bytes
from fogcast.model.candidates import Rows


class ExportedNetwork:
    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        # The network is too small to gain from threads, and their spinning would take a core from the bot.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3
        graph = read_bytes(path)
        try:
            self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise FogcastError(f"{path}: damaged ({str(error).splitlines()[0]})") from None

    def __call__(self, rows: Rows) -> np.ndarray:
        return self._session.run(None, rows._asdict())[0]
