"""Times greedy decoding on a GPU, beside `torch.compile` with a static cache and graph replay.

The model has SmolLM2-135M's architecture in f16, with random weights. Both sides hand each token to Python, as a
server that streams them does. It needs what `bench.gpu` does, and the `regraft` package.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

import regraft
import torch
import transformers

from bench.gpu import architecture
from bench.gpu_workloads import as_if_trained
from examples.generate.export import export
from examples.generate.generate import greedy

Generate = Callable[[list[int]], Iterator[int]]
PROMPT, TOKENS = 128, 256
CONFIG = transformers.LlamaConfig(
    vocab_size=49152,
    hidden_size=576,
    intermediate_size=1536,
    num_hidden_layers=30,
    num_attention_heads=9,
    num_key_value_heads=3,
    max_position_embeddings=8192,
    rms_norm_eps=1e-5,
    tie_word_embeddings=True,
)


def with_pytorch(model: transformers.PreTrainedModel) -> Generate:
    cache = transformers.StaticCache(config=model.config, max_cache_len=PROMPT + TOKENS + 8)
    token, position = torch.zeros(2, 1, 1, dtype=torch.int64, device="cuda")

    def step(tokens: torch.Tensor, positions: torch.Tensor) -> None:
        logits = model(tokens, position_ids=positions, past_key_values=cache, logits_to_keep=1).logits
        token.copy_(logits.argmax(-1))
        position.copy_(positions[:, -1:] + 1)

    def start(prompt: list[int]) -> None:
        cache.reset()
        step(torch.tensor([prompt], device="cuda"), torch.arange(len(prompt), device="cuda")[None])

    start([1, 2])
    compiled, graph = torch.compile(step, fullgraph=True, dynamic=False), torch.cuda.CUDAGraph()
    with torch.cuda.stream(torch.cuda.Stream()):
        compiled(token.clone(), position.clone())
    torch.cuda.synchronize()
    with torch.cuda.graph(graph):
        compiled(token.clone(), position.clone())

    def generate(prompt: list[int]) -> Iterator[int]:
        start(prompt)
        while True:
            yield int(token.item())
            graph.replay()

    return generate


def report(name: str, prepare: Callable[[], Generate]) -> None:
    """The rate is the best of three, and leaves out the prompt."""
    began = time.perf_counter()
    generate = prepare()
    cold, rates = time.perf_counter() - began, []
    for _ in range(3):
        stream = generate(list(range(1000, 1000 + PROMPT)))
        next(stream)
        began = time.perf_counter()
        count = len(list(islice(stream, TOKENS)))
        rates.append(count / (time.perf_counter() - began))
    print(f"{name:<15}{max(rates):>8.0f} tokens/s{cold:>8.1f} s to compile", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--exported", type=Path, help="this architecture as examples/generate exports it, to save time")
    options = parser.parse_args()
    torch.manual_seed(0)
    model = as_if_trained(transformers.LlamaForCausalLM(CONFIG))
    with tempfile.TemporaryDirectory() as root, torch.no_grad():
        os.environ |= {f"{tool}_CACHE_DIR": f"{root}/{tool}" for tool in ("TORCHINDUCTOR", "TRITON")}
        os.environ["REGRAFT_CACHE"] = f"{root}/kernels"
        path = options.exported or Path(root, "model.onnx")
        if options.exported is None:
            export(model, path)

        def with_regraft() -> Generate:
            regraft.compile(path, f"{root}/compiled", arch=architecture(), bind={"present.*": "past.*"})
            session = regraft.Session(f"{root}/compiled")
            return lambda prompt: greedy(session, prompt)

        print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, {TOKENS} tokens after {PROMPT}")
        report("regraft", with_regraft)
        report("torch.compile", lambda: with_pytorch(model.cuda()))


if __name__ == "__main__":
    main()
