"""The sentence encoder: downloaded once, converted to ONNX once, and run without PyTorch.

Importing this package switches off the telemetry of onnxruntime and of the Hugging Face client.
Both read their switch when they are imported, so no module outside this package imports them.
"""

import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
