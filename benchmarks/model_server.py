"""Serves a small real language model on loopback, as a source of real faults.

    python benchmarks/model_server.py --port 8011

The first start installs PyTorch and transformers into an environment of their own, so that they
stay out of uv.lock, and fetches the model. The process then becomes the server: stop it with
Ctrl-C or by its process id. The model is far too small to show how well a capable one routes.
"""

import argparse
import hashlib
import os
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
REQUIREMENTS = Path(__file__).with_suffix(".requirements.txt")


def prepared_environment() -> Path:
    """Named after its pins, so that changing one makes a new environment."""
    pins = hashlib.sha256(REQUIREMENTS.read_bytes()).hexdigest()[:12]
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    environment = cache / "gemerkt" / f"model-server-{pins}"
    complete = environment / "complete"
    if not complete.exists():
        print(f"Installing the model server into {environment}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", "--clear", environment], check=True)
        pip = environment / "bin" / "pip"
        subprocess.run([pip, "install", "--quiet", "-r", REQUIREMENTS], check=True)
        complete.touch()
    return environment


def main() -> NoReturn:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--port", type=int, default=8011, help="default: %(default)s")
    port = parser.parse_args().port
    try:
        server = str(prepared_environment() / "bin" / "transformers")
    except subprocess.CalledProcessError:
        sys.exit("The model server could not be installed; the cause is above.")
    print(f"Starting as process {os.getpid()}. Point the bot at it with:")
    print(f"export GEMERKT_LLM__BASE_URL=http://127.0.0.1:{port}/v1")
    print(f"export GEMERKT_LLM__MODEL={MODEL}", flush=True)
    # The model's own bfloat16 is several times slower on most processors.
    options = ["--host", "127.0.0.1", "--port", str(port), "--device", "cpu", "--dtype", "float32"]
    variables = os.environ | {"HF_HUB_DISABLE_TELEMETRY": "1"}
    os.execve(server, [server, "serve", MODEL, *options], variables)


if __name__ == "__main__":
    main()
