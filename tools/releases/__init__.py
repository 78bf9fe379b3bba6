"""Prints the rule files that follow the releases of ONNX and ONNX Runtime. `./dev releases` writes them."""
