"""Exports or fetches pretrained models for bench/models.py: `python -m bench.checkpoints FOLDER [NAME...]`.

It needs torch, transformers, timm and onnxscript. Each model becomes NAME.onnx, unless that is there already, with its
inputs in NAME.CASE.npz. Those that are judged on real text also get its tokens, as NAME.text.npy.
"""

import shutil
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from pydoc_data.topics import topics
from typing import Any

import numpy as np
import timm
import torch
import transformers
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from torch import Tensor
from transformers.cache_utils import DynamicLayer

Cases = dict[str, dict[str, NDArray[Any]]]
rng = np.random.default_rng(0)


def noise(*shape: int) -> NDArray[Any]:
    return rng.standard_normal(shape, np.float32) / 2


class Call(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, model: torch.nn.Module, call: Callable[..., object]) -> None:
        super().__init__()
        self.model, self.call = model, call

    def forward(self, inputs: list[Tensor]) -> object:
        return self.call(self.model, *inputs)


def export(
    path: Path, module: Call, example: dict[str, NDArray[Any]], axes: list[dict[int, str]], outputs: list[str]
) -> None:
    inputs = [torch.from_numpy(array) for array in example.values()]
    names = {"input_names": list(example), "output_names": outputs}
    torch.onnx.export(
        module.eval(), (inputs,), path, dynamic_shapes=(axes,), external_data=False, verbose=False, **names
    )


def cache_of(tensors: tuple[Tensor, ...]) -> transformers.DynamicCache:
    cache = transformers.DynamicCache()
    for keys, values in zip(tensors[::2], tensors[1::2], strict=True):
        layer = DynamicLayer()
        layer.lazy_initialization(keys, values)
        layer.keys, layer.values = keys, values
        cache.layers.append(layer)
    return cache


def contents(cache: transformers.DynamicCache) -> list[Tensor]:
    return [tensor for layer in cache.layers for tensor in (layer.keys, layer.values)]


def cache_names(layers: int) -> list[str]:
    return [f"{layer}.{part}" for layer in range(layers) for part in ("key", "value")]


def decoder(repository: str, longest: int, path: Path) -> Cases:
    model = transformers.AutoModelForCausalLM.from_pretrained(repository, dtype=torch.float32)
    config = model.config
    names, width = cache_names(config.num_hidden_layers), config.hidden_size // config.num_attention_heads
    heads = getattr(config, "num_key_value_heads", config.num_attention_heads)

    def inputs(batch: int, new: int, past: int) -> dict[str, NDArray[Any]]:
        return {
            "input_ids": rng.integers(100, 20000, (batch, new)),
            "attention_mask": np.ones((batch, past + new), np.int64),
            "position_ids": np.tile(np.arange(past, past + new), (batch, 1)),
        } | {f"past.{name}": noise(batch, heads, past, width) for name in names}

    def step(model: torch.nn.Module, ids: Tensor, mask: Tensor, positions: Tensor, *past: Tensor) -> object:
        done = model(ids, attention_mask=mask, position_ids=positions, past_key_values=cache_of(past), use_cache=True)
        return done.logits, *contents(done.past_key_values)

    tokens = {0: "batch", 1: "seq"}
    axes = [tokens, {0: "batch", 1: "total"}, tokens] + [{0: "batch", 2: "past"}] * len(names)
    export(path, Call(model, step), inputs(2, 4, 5), axes, ["logits"] + [f"present.{name}" for name in names])
    padded = inputs(2, 64, 0)
    padded["attention_mask"][1, :24] = 0
    return {"short": inputs(1, 1, longest // 4), "long": inputs(1, 1, longest), "prompt": padded}


def whisper_decoder(repository: str, path: Path) -> Cases:
    model = transformers.WhisperForConditionalGeneration.from_pretrained(repository, dtype=torch.float32)
    names, heads = cache_names(model.config.decoder_layers), model.config.decoder_attention_heads

    def inputs(batch: int, past: int) -> dict[str, NDArray[Any]]:
        caches = {
            f"{kind}.{name}": noise(batch, heads, n, 64)
            for kind, n in (("past", past), ("audio", 1500))
            for name in names
        }
        return {"input_ids": np.full((batch, 1), 50258)} | caches

    def step(model: torch.nn.Module, ids: Tensor, *past: Tensor) -> object:
        own, audio = cache_of(past[: len(names)]), cache_of(past[len(names) :])
        both = transformers.EncoderDecoderCache(own, audio)
        both.is_updated = dict.fromkeys(range(len(names) // 2), True)
        unread = past[-1][:, 0, :, :1].expand(-1, -1, model.config.d_model)
        hidden = model.model.decoder(ids, encoder_hidden_states=unread, past_key_values=both, use_cache=True)[0]
        return model.proj_out(hidden), *contents(own)

    axes = [{0: "batch"}] + [{0: "batch", 2: "past"}] * len(names) + [{0: "batch"}] * len(names)
    export(path, Call(model, step), inputs(2, 5), axes, ["logits"] + [f"present.{name}" for name in names])
    return {"step": inputs(1, 32)}


def images(load: Callable[[], torch.nn.Module], call: Callable[..., object], path: Path) -> Cases:
    export(path, Call(load(), call), {"x": noise(2, 3, 224, 224)}, [{0: "batch"}], ["y"])
    return {"one": {"x": noise(1, 3, 224, 224)}}


def vision_transformer(repository: str, path: Path) -> Cases:
    load = partial(transformers.AutoModel.from_pretrained, repository)
    return images(load, lambda model, x: model(x).last_hidden_state[:, 0], path)


def convolutional(name: str, path: Path) -> Cases:
    return images(partial(timm.create_model, name, pretrained=True), lambda model, x: model(x), path)


def sentences(batch: int, length: int) -> dict[str, NDArray[Any]]:
    mask = (np.arange(length) < np.r_[length, rng.integers(8, length, batch - 1)][:, None]).astype(np.int64)
    return {"input_ids": rng.integers(1000, 20000, (batch, length)) * mask, "attention_mask": mask}


def text_classifier(repository: str, path: Path) -> Cases:
    model = transformers.AutoModelForSequenceClassification.from_pretrained(repository)
    classify = Call(model, lambda model, ids, mask: model(ids, attention_mask=mask).logits)
    export(path, classify, sentences(2, 16), [{0: "batch", 1: "seq"}] * 2, ["logits"])
    return {"padded": sentences(8, 128)}


def minilm(path: Path) -> Cases:
    shutil.copy(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"), path)
    return {"one": sentences(1, 128) | {"token_type_ids": np.zeros((1, 128), np.int64)}}


def piper(voice: str, path: Path) -> Cases:
    file = f"en/en_US/{voice}/medium/en_US-{voice}-medium.onnx"
    shutil.copy(hf_hub_download("rhasspy/piper-voices", file), path)
    without_noise = np.array([0, 1, 0], np.float32)
    return {"line": {"input": rng.integers(3, 120, (1, 60)), "input_lengths": np.array([60]), "scales": without_noise}}


def text_encoder(load: Callable[[], torch.nn.Module], path: Path) -> Cases:
    encode = Call(load(), lambda model, ids, mask: model(ids, attention_mask=mask).last_hidden_state)
    export(path, encode, sentences(2, 16), [{0: "batch", 1: "seq"}] * 2, ["states"])
    return {"padded": sentences(4, 128)}


def speech_recogniser(repository: str, path: Path) -> Cases:
    recognise = Call(transformers.AutoModelForCTC.from_pretrained(repository), lambda model, x: model(x).logits)
    export(path, recognise, {"x": noise(2, 16000)}, [{0: "batch", 1: "samples"}], ["logits"])
    return {"one": {"x": noise(1, 48000)}}


def detector(repository: str, path: Path) -> Cases:
    load = partial(transformers.AutoModelForObjectDetection.from_pretrained, repository)
    return images(load, lambda model, x: model(x).logits, path)


def text_tokens(repository: str, rows: int, length: int) -> NDArray[np.int64]:
    """The beginnings of the longest topics in the Python language reference, which every Python has."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(repository)
    texts = [" ".join(text.split()) for text in sorted(topics.values(), key=len, reverse=True)[:rows]]
    return np.array(tokenizer(texts, truncation=True, max_length=length).input_ids)


SMOLLM2 = "HuggingFaceTB/SmolLM2-135M-Instruct"
MODELS: dict[str, Callable[[Path], Cases]] = {
    "smollm2": partial(decoder, SMOLLM2, 4096),
    "whisper_decoder": partial(whisper_decoder, "openai/whisper-tiny"),
    "dinov2": partial(vision_transformer, "facebook/dinov2-small"),
    "reranker": partial(text_classifier, "cross-encoder/ms-marco-MiniLM-L6-v2"),
    "resnet18": partial(convolutional, "resnet18.a1_in1k"),
    "minilm": minilm,
    "piper": partial(piper, "ljspeech"),
    # No rule was tuned on these.
    "distilgpt2": partial(decoder, "distilbert/distilgpt2", 1000),
    "t5_encoder": partial(
        text_encoder,
        partial(transformers.T5EncoderModel.from_pretrained, "google-t5/t5-small", attn_implementation="eager"),
    ),
    "mpnet": partial(
        text_encoder, partial(transformers.AutoModel.from_pretrained, "sentence-transformers/all-mpnet-base-v2")
    ),
    "wav2vec2": partial(speech_recogniser, "facebook/wav2vec2-base-960h"),
    "detr": partial(detector, "facebook/detr-resnet-50"),
}
TEXTS = {
    "smollm2": partial(text_tokens, SMOLLM2, 16, 256),
    "distilgpt2": partial(text_tokens, "distilbert/distilgpt2", 16, 256),
    "minilm": partial(text_tokens, "sentence-transformers/all-MiniLM-L6-v2", 32, 64),
}


def main() -> None:
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for name in sys.argv[2:] or MODELS:
        if not (folder / f"{name}.onnx").exists():
            for case, inputs in MODELS[name](folder / f"{name}.onnx").items():
                np.savez(folder / f"{name}.{case}.npz", allow_pickle=False, **inputs)
        if name in TEXTS:
            np.save(folder / f"{name}.text.npy", TEXTS[name]())


if __name__ == "__main__":
    main()
