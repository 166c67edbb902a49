"""Real Whisper weights in faster-whisper's format, converted once from OpenAI's.

CTranslate2's own converter needs PyTorch. This one only renames arrays.
"""

import json
import shutil
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file

from tests.support.environments import made_once


def clip(name):
    """A synthetic voice message, made by `tests.support.espeak.spoken`."""
    return (Path(__file__).parents[1] / "bot/speech/audio" / f"{name}.ogg").read_bytes()


def whisper_model(size):
    """The folder of `openai/whisper-SIZE`, for `speech.model`."""
    identity = Path(__file__).read_bytes()
    return made_once(f"whisper-{size}", identity, lambda folder: _convert(size, folder))


def _convert(size, folder):
    from ctranslate2.specs import WhisperSpec
    from tokenizers import Tokenizer

    def fetch(file):
        return Path(hf_hub_download(f"openai/whisper-{size}", file))

    config = json.loads(fetch("config.json").read_text())
    sides = ("encoder", "decoder")
    spec = WhisperSpec(*(config[f"{s}_{n}"] for s in sides for n in ("layers", "attention_heads")))
    _fill(spec, load_file(fetch("model.safetensors")))
    generation = json.loads(fetch("generation_config.json").read_text())
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.lang_ids = sorted(generation["lang_to_id"].values())
    spec.config.alignment_heads = generation["alignment_heads"]
    tokenizer = Tokenizer.from_file(str(fetch("tokenizer.json")))
    spec.register_vocabulary([tokenizer.id_to_token(n) for n in range(config["vocab_size"])])
    spec.validate()
    spec.optimize(quantization="int8")
    folder.mkdir()
    spec.save(str(folder))
    shutil.copyfile(fetch("tokenizer.json"), folder / "tokenizer.json")


def _fill(spec, stored):
    weights = {name.removeprefix("model."): array for name, array in stored.items()}

    def linear(target, *names):
        parts = [weights[f"{name}.weight"] for name in names]
        target.weight = np.concatenate(parts)
        # The keys' projection has no bias.
        zeros = np.zeros(len(parts[0]), np.float32)
        target.bias = np.concatenate([weights.get(f"{name}.bias", zeros) for name in names])

    def norm(target, name):
        target.gamma, target.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]

    def attention(target, name, *fused):
        norm(target.layer_norm, f"{name}_layer_norm")
        for layer, parts in zip(target.linear, (*fused, ["out"]), strict=True):
            linear(layer, *(f"{name}.{part}_proj" for part in parts))

    linear(spec.encoder.conv1, "encoder.conv1")
    linear(spec.encoder.conv2, "encoder.conv2")
    spec.decoder.embeddings.weight = weights["decoder.embed_tokens.weight"]
    spec.decoder.projection.weight = weights["decoder.embed_tokens.weight"]
    for side, stack in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        stack.position_encodings.encodings = weights[f"{side}.embed_positions.weight"]
        norm(stack.layer_norm, f"{side}.layer_norm")
        for number, layer in enumerate(stack.layer):
            name = f"{side}.layers.{number}"
            attention(layer.self_attention, f"{name}.self_attn", "qkv")
            if side == "decoder":
                attention(layer.attention, f"{name}.encoder_attn", "q", "kv")
            norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
            linear(layer.ffn.linear_0, f"{name}.fc1")
            linear(layer.ffn.linear_1, f"{name}.fc2")
