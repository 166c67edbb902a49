"""A fake model hub on loopback, and a tiny random BERT for it to serve."""

import asyncio
import hashlib
import json

import numpy as np
from aiohttp import web
from safetensors.numpy import save_file

WORDS = ["[UNK]", "[CLS]", "[SEP]", *"abcdefghijklmnopqrstuvwxyz"]
WIDTH, LAYERS, HEADS = 32, 6, 4


def write_tiny_bert(folder, seed=0):
    """Returns its weights."""
    dice = np.random.default_rng(seed)
    vocabulary = [*WORDS, *(f"##{letter}" for letter in WORDS[3:])]
    shapes = {
        "embeddings.word_embeddings": (len(vocabulary), WIDTH),
        "embeddings.position_embeddings": (64, WIDTH),
        "embeddings.token_type_embeddings": (2, WIDTH),
        "embeddings.LayerNorm": (WIDTH,),
    }
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        for part in ("self.query", "self.key", "self.value", "output.dense"):
            shapes[f"{layer}.attention.{part}"] = (WIDTH, WIDTH)
        shapes[f"{layer}.intermediate.dense"] = (2 * WIDTH, WIDTH)
        shapes[f"{layer}.output.dense"] = (WIDTH, 2 * WIDTH)
        shapes[f"{layer}.attention.output.LayerNorm"] = (WIDTH,)
        shapes[f"{layer}.output.LayerNorm"] = (WIDTH,)
    weights = {}
    for name, shape in shapes.items():
        weights[f"{name}.weight"] = dice.normal(len(shape) == 1, 0.15, shape).astype(np.float32)
        weights[f"{name}.bias"] = dice.normal(0, 0.1, shape[0]).astype(np.float32)
    folder.mkdir(exist_ok=True)
    save_file(weights, folder / "model.safetensors")
    config = {"model_type": "bert", "hidden_act": "gelu", "layer_norm_eps": 1e-12}
    config |= {"hidden_size": WIDTH, "num_hidden_layers": LAYERS, "num_attention_heads": HEADS}
    (folder / "config.json").write_text(json.dumps(config))
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {
            "type": "WordPiece",
            "vocab": {word: number for number, word in enumerate(vocabulary)},
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
        },
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return weights


class FakeHub:
    """Serves one folder under every model's name. Clear `open` to hold the downloads back."""

    def __init__(self, folder):
        self.folder = folder
        self.downloads = []
        self.open = asyncio.Event()
        self.open.set()

    async def __aenter__(self):
        app = web.Application()
        app.router.add_get("/{owner}/{name}/resolve/{revision}/{file}", self._serve)
        app.router.add_get("/api/models/{owner}/{name}/revision/{revision}", self._describe)
        app.router.add_get("/api/models/{owner}/{name}/tree/{revision}", self._list)
        self._runner = web.AppRunner(app, access_log=None)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        self.open.set()
        await self._runner.cleanup()

    async def _describe(self, request):
        files = [{"rfilename": file.name} for file in self.folder.iterdir()]
        return web.json_response({"id": "a/b", "sha": "0" * 40, "siblings": files})

    async def _list(self, request):
        sizes = {file.name: file.stat().st_size for file in self.folder.iterdir()}
        return web.json_response(
            [{"type": "file", "path": n, "size": size, "oid": n} for n, size in sizes.items()]
        )

    async def _serve(self, request):
        await self.open.wait()
        revision, file = request.match_info["revision"], request.match_info["file"]
        body = (self.folder / file).read_bytes()
        if request.method == "GET":
            self.downloads.append((revision, file))
        commit = revision if len(revision) == 40 else "0" * 40
        etag = f'"{hashlib.sha256(body).hexdigest()}"'
        return web.Response(body=body, headers={"X-Repo-Commit": commit, "ETag": etag})
