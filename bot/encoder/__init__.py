"""The sentence encoder: fetched once, converted to ONNX once, and run without PyTorch."""
