"""Turns a sentence-transformers model into one for CTranslate2, with 8-bit weights.

CTranslate2's own converter loads the model in PyTorch, which is gigabytes to install. The weights
only need other names, so this reads them from their file.
"""

import json
import shutil
from hashlib import file_digest
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2 import specs
from ctranslate2.specs.common_spec import Activation, EmbeddingsMerge
from safetensors import SafetensorError
from safetensors.numpy import load_file

from kodybot.errors import Failure, WrongCall

DAMAGED = (KeyError, TypeError, ValueError, SafetensorError)
"""What files give that are cut short, or are not what their names say."""

# By kind of model, how many of its first positions are not used.
_UNUSED_POSITIONS = {"bert": 0, "xlm-roberta": 2}
_STEPS = {"Transformer", "Pooling", "Normalize"}
_NEEDED = ("config.json", "tokenizer.json", "model.safetensors")


def convert(name: str, target: Path) -> dict[str, Any]:
    """Writes the model and its tokenizer into `target`. Returns how it is to be used."""
    source = Path(name) if Path(name).is_absolute() else _download(name)
    if missing := [each for each in _NEEDED if not (source / each).is_file()]:
        raise WrongCall(f"The model {name} has no {missing[0]}.")

    def read(file: str, default: Any) -> Any:
        return json.loads((source / file).read_bytes()) if (source / file).is_file() else default

    config, pooling = read("config.json", {}), read("1_Pooling/config.json", {})
    steps = {step["type"].rpartition(".")[2] for step in read("modules.json", [])}
    kind = config.get("model_type")
    if kind not in _UNUSED_POSITIONS or config["hidden_act"] != "gelu" or steps - _STEPS:
        raise WrongCall(
            f"The model {name} cannot be used. It must be a BERT or XLM-RoBERTa with pooling "
            "and no further layers, as MiniLM, E5 and BGE models are."
        )
    _save(_spec(config, load_file(source / "model.safetensors")), target)
    shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")
    positions = config["max_position_embeddings"] - _UNUSED_POSITIONS[kind]
    prompts = read("config_sentence_transformers.json", {}).get("prompts") or {}
    # E5 models need theirs, and say so only in words.
    if "e5-" in name.lower().rpartition("/")[2]:
        prompts = {"query": "query: ", "passage": "passage: "} | prompts
    with (source / "model.safetensors").open("rb") as file:
        digest = file_digest(file, "sha256").hexdigest()
    return {
        "id": digest[:16],
        "most_tokens": read("sentence_bert_config.json", {}).get("max_seq_length") or positions,
        "by_first_token": bool(pooling.get("pooling_mode_cls_token"))
        or pooling.get("pooling_mode") == "cls",
        "before_query": prompts.get("query", ""),
        "before_passage": prompts.get("passage") or prompts.get("document", ""),
    }


def _download(name: str) -> Path:
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(name, allow_patterns=["*.json", "model.safetensors"]))
    except Exception as error:
        # The client raises its own errors, its HTTP library's and OSError.
        cause = str(error).strip().partition("\n")[0]
        raise Failure(f"Cannot download the model {name}: {cause}") from None


def _spec(config: dict[str, Any], stored: dict[str, Any]) -> Any:
    weights = {
        name.removeprefix("bert.").removeprefix("roberta."): each.astype(np.float32, copy=False)
        for name, each in stored.items()
    }

    def linear(spec: Any, *names: str) -> None:
        spec.weight = np.concatenate([weights[f"{name}.weight"] for name in names])
        spec.bias = np.concatenate([weights[f"{name}.bias"] for name in names])

    def norm(spec: Any, name: str) -> None:
        spec.gamma, spec.beta = (weights[f"{name}.LayerNorm.{n}"] for n in ("weight", "bias"))

    encoder = specs.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=Activation.GELU,
        layernorm_embedding=True,
        num_source_embeddings=2,
        embeddings_merge=EmbeddingsMerge.ADD,
    )
    encoder.scale_embeddings = False
    for spec, name in zip(encoder.embeddings, ("word", "token_type"), strict=True):
        spec.weight = weights[f"embeddings.{name}_embeddings.weight"]
    positions = weights["embeddings.position_embeddings.weight"]
    encoder.position_encodings.encodings = positions[_UNUSED_POSITIONS[config["model_type"]] :]
    norm(encoder.layernorm_embedding, "embeddings")
    for number, layer in enumerate(encoder.layer):
        at, attention = f"encoder.layer.{number}", layer.self_attention
        linear(
            attention.linear[0], *(f"{at}.attention.self.{n}" for n in ("query", "key", "value"))
        )
        linear(attention.linear[1], f"{at}.attention.output.dense")
        norm(attention.layer_norm, f"{at}.attention.output")
        linear(layer.ffn.linear_0, f"{at}.intermediate.dense")
        linear(layer.ffn.linear_1, f"{at}.output.dense")
        norm(layer.ffn.layer_norm, f"{at}.output")
    model = specs.TransformerEncoderModelSpec(encoder)
    model.config.layer_norm_epsilon = config["layer_norm_eps"]
    # It is given the tokens' numbers, so it needs no real vocabulary.
    model.register_vocabulary(list(map(str, range(config["vocab_size"]))))
    model.config.unk_token = "0"
    return model


def _save(spec: Any, target: Path) -> None:
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(target))
