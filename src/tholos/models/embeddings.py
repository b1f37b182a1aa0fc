"""Sentence embeddings on the CPU, with no torch."""

import copy
import os

import numpy as np

from tholos.models.hub import Listener, fetch_files
from tholos.stats.distance import Vectors

REPO = "Xenova/all-MiniLM-L6-v2"
_PIECE_TOKENS = 254  # The model was trained on 256 tokens, two of them markers.


class Embedder:
    def __init__(self, listener: Listener) -> None:
        files = ["onnx/model_quantized.onnx", "tokenizer.json"]
        weights, vocabulary = fetch_files(REPO, files, listener)
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # The other cores belong to the run.
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        self._tokenizer = Tokenizer.from_file(str(vocabulary)).compile()
        self._known: dict[str, Vectors] = {}

    def afresh(self) -> "Embedder":
        """Return an embedder that shares the loaded model, but has its own cache of texts."""
        twin = copy.copy(self)
        twin._known = {}
        return twin

    def embed(self, text: str) -> Vectors:
        """Return a unit vector. A long text is read in pieces, so all of it counts."""
        if text not in self._known:
            first, *tokens, last = self._tokenizer.encode(text, padding=None, truncation=None).ids
            # One piece per run: with quantised weights, a batch's rows affect each other.
            total = sum(
                self._sum_of_states([first, *tokens[start : start + _PIECE_TOKENS], last])
                for start in range(0, max(len(tokens), 1), _PIECE_TOKENS)
            )
            self._known[text] = np.asarray(total / np.linalg.norm(total), np.float32)
        return self._known[text]

    def _sum_of_states(self, tokens: list[int]) -> Vectors:
        ids = np.array([tokens], np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        return np.asarray(self._session.run(None, inputs)[0][0].sum(axis=0), np.float32)
