"""Exports a language model as one ONNX graph: from some tokens and a cache to the next token and the longer cache."""

import argparse
from pathlib import Path

import torch
import transformers


class Step(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, model: transformers.PreTrainedModel) -> None:
        super().__init__()
        self.model = model

    def forward(self, tokens: torch.Tensor, past: list[torch.Tensor]) -> list[torch.Tensor]:
        cache = transformers.DynamicCache(config=self.model.config)
        for layer, keys, values in zip(cache.layers, past[::2], past[1::2], strict=True):
            layer.lazy_initialization(keys, values)
            layer.keys, layer.values = keys, values
        logits = self.model(tokens, past_key_values=cache, logits_to_keep=1).logits
        return [logits.argmax(-1), *(part for layer in cache.layers for part in (layer.keys, layer.values))]


def export(model: transformers.PreTrainedModel, path: Path) -> None:
    config = model.config
    names = [f"{layer}.{part}" for layer in range(config.num_hidden_layers) for part in ("key", "value")]
    past = [torch.zeros(2, config.num_key_value_heads, 5, config.head_dim, dtype=model.dtype) for _ in names]
    torch.onnx.export(
        Step(model).eval(),
        (torch.ones(2, 3, dtype=torch.int64), past),
        path,
        input_names=["tokens", *(f"past.{name}" for name in names)],
        output_names=["next", *(f"present.{name}" for name in names)],
        dynamic_shapes=({0: "batch", 1: "new"}, [{0: "batch", 2: "past"}] * len(names)),
        verbose=False,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct", help="a name on the hub, or a folder")
    parser.add_argument("--dtype", default="float16", choices=["float16", "float32"])
    options = parser.parse_args()
    export(transformers.AutoModelForCausalLM.from_pretrained(options.model, dtype=options.dtype), options.output)
