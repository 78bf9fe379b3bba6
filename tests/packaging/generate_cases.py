"""Runs in a copy of examples/generate, on a small model with random weights."""

import importlib
from itertools import islice

import regraft
import torch
import transformers


def test_it_generates_pytorchs_tokens(tmp_path):
    torch.manual_seed(0)
    sizes = {"hidden_size": 64, "intermediate_size": 96, "num_attention_heads": 4, "num_key_value_heads": 2}
    config = transformers.LlamaConfig(vocab_size=200, num_hidden_layers=2, initializer_range=0.3, **sizes)
    model = transformers.LlamaForCausalLM(config).eval()
    importlib.import_module("export").export(model, tmp_path / "model.onnx")
    session = regraft.Session(tmp_path / "model.onnx", device="host", bind={"present.*": "past.*"})
    for prompt in [5, 9, 33, 8, 21], [7]:
        expected = model.generate(torch.tensor([prompt]), max_new_tokens=12, do_sample=False)[0, len(prompt) :].tolist()
        assert list(islice(importlib.import_module("generate").greedy(session, prompt), len(expected))) == expected
