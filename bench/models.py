"""How much faster ONNX Runtime runs pretrained models after `regraft opt`, and how far their results move.

The folder is one that bench/checkpoints.py has filled. The runtime has one thread, and its own optimiser is on. A
speed-up is the median ratio of CPU times over alternating runs. An error is the first output's largest difference over
its largest magnitude. `quantize_dynamic` is ONNX Runtime's own quantiser, with its defaults.
"""

import argparse
import logging
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnxruntime import InferenceSession, SessionOptions
from onnxruntime.quantization import quantize_dynamic

Feed = dict[str, NDArray[Any]]
LOSSY = ["to_int8", "to_int4", "to_fp8", "skip_padding", "last_token"]
VARIANTS = ["default", *LOSSY, "quantize_dynamic"]


def session(path: Path) -> InferenceSession:
    options = SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    return InferenceSession(path, options, providers=["CPUExecutionProvider"])


def convert(program: str, variant: str, source: Path, target: Path) -> str:
    """Returns what it took."""
    if variant == "quantize_dynamic":
        quantize_dynamic(source, target)
        return ""
    lossy = ["--rules", "default", "--rules", variant, "--lossy"] if variant in LOSSY else []
    command = [program, "opt", str(source), "-o", str(target), "--target", "onnxruntime", *lossy]
    began, peak = time.perf_counter(), 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as child:
        while child.poll() is None:
            peak = max(peak, private_kilobytes(child.pid))
            time.sleep(0.002)
    if child.returncode != 0:
        raise subprocess.CalledProcessError(child.returncode, command)
    return f" in {time.perf_counter() - began:.2f} s and {peak / 1000:.0f} MB of private memory"


def private_kilobytes(process: int) -> int:
    """The peak that the system keeps would count the mapped model too."""
    lines = Path(f"/proc/{process}/status").read_text().splitlines()
    return sum(int(line.split()[1]) for line in lines if line.startswith("RssAnon"))


def seconds(model: InferenceSession, feed: Feed) -> float:
    began = time.process_time()
    model.run(None, feed)
    return time.process_time() - began


def speed_up(before: InferenceSession, after: InferenceSession, feed: Feed) -> float:
    ratios: list[float] = []
    until = time.monotonic() + 1.5
    while len(ratios) < 5 or time.monotonic() < until:
        ratios.append(seconds(before, feed) / seconds(after, feed))
    return statistics.median(ratios)


def error(before: InferenceSession, after: InferenceSession, feed: Feed) -> float:
    """On the real tokens, and on the last positions where only those are left."""
    want, got = before.run(None, feed)[0], after.run(None, feed)[0]
    if want.ndim == 3 and got.shape[1] == 1:
        want = want[:, -1:]
    elif "attention_mask" in feed and want.ndim == 3 and want.shape[:2] == feed["attention_mask"].shape:
        want, got = want[feed["attention_mask"] != 0], got[feed["attention_mask"] != 0]
    return float(np.abs(want - got).max() / np.abs(want).max()) if want.shape == got.shape else np.inf


def read_text(model: InferenceSession, tokens: NDArray[np.int64]) -> NDArray[np.float64]:
    """The first output for one text, with any cache empty."""
    known = {
        "input_ids": tokens,
        "attention_mask": np.ones_like(tokens),
        "token_type_ids": np.zeros_like(tokens),
        "position_ids": np.arange(len(tokens)),
    }
    feed = {
        each.name: known[each.name][None]
        if each.name in known
        else np.zeros((1, each.shape[1], 0, each.shape[3]), np.float32)
        for each in model.get_inputs()
    }
    return np.asarray(model.run([model.get_outputs()[0].name], feed)[0][0], np.float64)


def perplexity(model: InferenceSession, texts: NDArray[np.int64]) -> float:
    losses = []
    for tokens in texts:
        logits = read_text(model, tokens)[:-1]
        logits -= logits.max(-1, keepdims=True)
        losses.append(np.log(np.exp(logits).sum(-1)) - logits[np.arange(len(logits)), tokens[1:]])
    return float(np.exp(np.mean(losses)))


def least_cosine(before: InferenceSession, after: InferenceSession, texts: NDArray[np.int64]) -> float:
    """Between embeddings, which are the mean over a text's tokens."""
    pairs = [(read_text(before, tokens).mean(0), read_text(after, tokens).mean(0)) for tokens in texts]
    return min(float(a @ b / np.linalg.norm(a) / np.linalg.norm(b)) for a, b in pairs)


def measure(source: Path, variants: list[str], program: str, speed_ups: dict[str, list[float]]) -> None:
    before, text = session(source), source.with_suffix(".text.npy")
    is_decoder = any(each.name.startswith("past") for each in before.get_inputs())
    own_perplexity = 0.0
    for variant in variants:
        with tempfile.TemporaryDirectory() as folder:
            target = Path(folder, "model.onnx")
            try:
                cost = convert(program, variant, source, target)
                after = session(target)
            except Exception as failure:  # Whatever a tool or the runtime raises is the result.
                print(f"{source.stem}, {variant}: failed: {' '.join(str(failure).split())[:160]}")
                continue
            sizes = (f"{path.stat().st_size / 1e6:.0f} MB" for path in (source, target))
            print(f"{source.stem}, {variant}: {' to '.join(sizes)}{cost}")
        for case in sorted(source.parent.glob(f"{source.stem}.*.npz")):
            feed = dict(np.load(case))
            off = error(before, after, feed)
            speed_ups[variant].append(speed_up(before, after, feed))
            print(f"  {case.suffixes[0][1:]:8} {speed_ups[variant][-1]:5.2f}x  error {off:.1e}", flush=True)
        if not text.exists() or variant in ("default", "skip_padding", "last_token"):
            continue
        if is_decoder:
            own_perplexity = own_perplexity or perplexity(before, np.load(text))
            print(f"  perplexity {own_perplexity:.2f} to {perplexity(after, np.load(text)):.2f}", flush=True)
        else:
            print(f"  least cosine {least_cosine(before, after, np.load(text)):.4f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.models", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", metavar="NAME", help="by default, every model in the folder")
    parser.add_argument("--only", nargs="+", choices=VARIANTS, default=VARIANTS)
    parser.add_argument("--regraft", default="build/bin/regraft", metavar="PROGRAM")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    speed_ups: dict[str, list[float]] = {variant: [] for variant in options.only}
    for source in [options.folder / f"{name}.onnx" for name in options.names] or sorted(options.folder.glob("*.onnx")):
        measure(source, options.only, options.regraft, speed_ups)
    for variant, found in speed_ups.items():
        if found:
            print(f"{variant}: {statistics.geometric_mean(found):.2f}x in {len(found)} cases, least {min(found):.2f}x")


if __name__ == "__main__":
    main()
