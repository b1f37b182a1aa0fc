"""Turn a SmolLM2 checkpoint (safetensors) into a quantised GGUF file, without torch.

The file appears under its final name only once it is whole.
"""

import json
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

SOURCE_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")

_Quant = gguf.GGMLQuantizationType
# Four bits ruin a model smaller than this, and save little time on it.
_FOUR_BITS_FROM_WEIGHTS = 1_000_000_000


def can_convert(config: dict[str, Any]) -> bool:
    """Whether this is SmolLM2. Other Llama models would convert to one that writes nonsense."""
    return (
        config.get("model_type") == "llama"
        and config.get("vocab_size") == 49152
        and not config.get("rope_scaling")
    )


def convert(source: Path, target: Path, on_progress: Callable[[int, int], None]) -> None:
    """Write `target` from the `SOURCE_FILES` in the folder `source`."""
    config = _read_json(source / "config.json")
    header, data = _open_safetensors(source / "model.safetensors")
    weights = sum(math.prod(entry["shape"]) for entry in header.values())
    quant = _Quant.Q4_0 if weights >= _FOUR_BITS_FROM_WEIGHTS else _Quant.Q8_0

    partial = target.with_suffix(".partial")
    writer = gguf.GGUFWriter(partial, "llama")
    try:
        _describe_network(writer, config)
        _describe_tokenizer(writer, source, config)
        names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
        for done, (name, entry) in enumerate(header.items(), 1):
            tensor = _to_rotary_layout(name, _read_tensor(entry, data), config)
            gguf_name = names.get_name(name, try_suffixes=(".weight",))
            if gguf_name is None:
                raise ValueError(f"{name} is not a tensor of a Llama model")
            if tensor.ndim == 1:
                writer.add_tensor(gguf_name, tensor)
            else:
                # The embeddings double as the output layer, where precision matters most.
                kind = _Quant.Q8_0 if gguf_name.startswith(("token_embd", "output")) else quant
                writer.add_tensor(gguf_name, gguf.quantize(tensor, kind), raw_dtype=kind)
            on_progress(done, len(header))
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()
        partial.replace(target)
    finally:
        writer.close()
        partial.unlink(missing_ok=True)


def _read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def _open_safetensors(path: Path) -> tuple[dict[str, Any], NDArray[np.uint8]]:
    # The safetensors package cannot hand bfloat16 to NumPy, and the format is simple.
    with path.open("rb") as file:
        size = int.from_bytes(file.read(8), "little")
        header = json.loads(file.read(size))
    header.pop("__metadata__", None)
    return header, np.memmap(path, np.uint8, "r", offset=8 + size)


def _read_tensor(entry: dict[str, Any], data: NDArray[np.uint8]) -> NDArray[np.float32]:
    start, end = entry["data_offsets"]
    raw = data[start:end]
    if entry["dtype"] == "BF16":  # A bfloat16 is the upper half of a float32.
        values = (raw.view(np.uint16).astype(np.uint32) << 16).view(np.float32)
    else:
        values = raw.view({"F16": np.float16, "F32": np.float32}[entry["dtype"]])
    return np.asarray(values, np.float32).reshape(entry["shape"])


def _to_rotary_layout(
    name: str, tensor: NDArray[np.float32], config: dict[str, Any]
) -> NDArray[np.float32]:
    """Transformers rotates the two halves of each head; ggml rotates neighbouring pairs."""
    if name.endswith("q_proj.weight"):
        heads = config["num_attention_heads"]
    elif name.endswith("k_proj.weight"):
        heads = config["num_key_value_heads"]
    else:
        return tensor
    return tensor.reshape(heads, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)


def _describe_network(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_vocab_size(config["vocab_size"])


def _describe_tokenizer(writer: gguf.GGUFWriter, source: Path, config: dict[str, Any]) -> None:
    tokenizer = _read_json(source / "tokenizer.json")
    vocabulary = tokenizer["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    merges = tokenizer["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
    )
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(_read_json(source / "tokenizer_config.json")["chat_template"])
