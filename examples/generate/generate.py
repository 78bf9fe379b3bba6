"""Generates text from one compiled folder, which takes a prompt of any length and then a token at a time."""

import argparse
from collections.abc import Iterator
from itertools import islice

import numpy as np
import regraft
import transformers


def greedy(session: regraft.Session, prompt: list[int]) -> Iterator[int]:
    """The cache never leaves the device."""
    session.reset()
    tokens = np.array([prompt])
    while True:
        tokens = session.run({"tokens": tokens})["next"]
        yield tokens.item()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("question")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct", help="whose tokenizer to use")
    parser.add_argument("--tokens", type=int, default=128, help="the most to generate")
    options = parser.parse_args()
    tokenizer = transformers.AutoTokenizer.from_pretrained(options.model)
    chat = [{"role": "user", "content": options.question}]
    prompt = tokenizer.apply_chat_template(chat, add_generation_prompt=True, return_dict=False)
    printer = transformers.TextStreamer(tokenizer)
    for token in islice(greedy(regraft.Session(options.folder), prompt), options.tokens):
        if token == tokenizer.eos_token_id:
            break
        printer.put(np.array([token]))
    printer.end()


if __name__ == "__main__":
    main()
