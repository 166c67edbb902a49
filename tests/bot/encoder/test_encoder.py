import asyncio
import json
import os
import subprocess
import sys

import numpy as np
import pytest
from scipy.special import erf, softmax

from bot.encoder.loader import in_background, load
from bot.encoder.source import DEFAULT, EncoderError, Source
from tests.support.fake_hub import HEADS, WIDTH, WORDS, FakeHub, write_tiny_bert
from tests.support.program import GEMERKT, clean_environment
from tests.support.talk import Talk


def cosine(encoder, one, other):
    return float(encoder.encode(one).astype(float) @ encoder.encode(other))


@pytest.mark.parametrize(
    "same", ["Stell die Heizung höher", "Turn up the heating", "Сделай отопление теплее"]
)
def test_the_real_encoder_knows_meaning_across_languages(same, encoder):
    text, unrelated = "Mach die Heizung wärmer", "Wann fährt der nächste Bus?"
    assert cosine(encoder, text, same) > 0.5
    assert abs(cosine(encoder, unrelated, same)) < 0.25


@pytest.mark.parametrize("text", ["", "\0", "🎉", "<s></s>", "Wort " * 5000])
def test_any_text_has_a_unit_vector(text, encoder):
    assert cosine(encoder, text, text) == pytest.approx(1, abs=0.01)


@pytest.fixture
async def hub(tmp_path, monkeypatch):
    """With empty caches."""
    write_tiny_bert(tmp_path / "model")
    async with FakeHub(tmp_path / "model") as fake:
        monkeypatch.setenv("HF_ENDPOINT", fake.url)
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        yield fake


def plain_bert(weights, ids):
    """Each layer's mean state, in full precision."""

    def dense(x, name):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(x, name):
        standard = (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True)
        return standard * weights[f"{name}.weight"] + weights[f"{name}.bias"]

    kinds = {"word": ids, "position": range(len(ids)), "token_type": [0] * len(ids)}
    x = sum(weights[f"embeddings.{kind}_embeddings.weight"][rows] for kind, rows in kinds.items())
    x = norm(x, "embeddings.LayerNorm")
    for layer in (f"encoder.layer.{number}" for number in range(5)):
        query, key, value = (
            dense(x, f"{layer}.attention.self.{part}").reshape(len(ids), HEADS, -1).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        attention = softmax(query @ key.swapaxes(1, 2) / np.sqrt(WIDTH / HEADS), axis=2)
        mixed = (attention @ value).swapaxes(0, 1).reshape(len(ids), WIDTH)
        x = x + dense(mixed, f"{layer}.attention.output.dense")
        x = norm(x, f"{layer}.attention.output.LayerNorm")
        wide = dense(x, f"{layer}.intermediate.dense")
        x = x + dense(wide * (1 + erf(wide / np.sqrt(2))) / 2, f"{layer}.output.dense")
        x = norm(x, f"{layer}.output.LayerNorm")
        yield x.mean(0)


async def test_a_folder_gives_what_plain_bert_gives_and_may_change(hub):
    weights = write_tiny_bert(hub.folder)
    first = await load(str(hub.folder), print)
    layers = list(plain_bert(weights, [1, *map(WORDS.index, "garten"), 2]))
    assert first.layer_means("g a r t e n") == pytest.approx(np.array(layers)[[1, 4]], abs=0.1)
    write_tiny_bert(hub.folder, seed=1)
    assert (await load(str(hub.folder), print)).name != first.name
    assert hub.downloads == []


async def test_it_is_fetched_once_with_progress_and_mended_when_damaged(hub):
    percents, setting = [], f"acme/tiny@{'a' * 40}"
    first = await load(setting, percents.append)
    assert (percents[0], percents[-1]) == (0, 90)
    assert {revision for revision, _ in hub.downloads} == {"a" * 40}
    await load(setting, pytest.fail)

    (Source(setting).prepared_folder() / "graph.onnx").write_bytes(b"cut off")
    mended = await load(setting, percents.append)
    assert mended.encode("garten").tolist() == first.encode("garten").tolist()
    assert len(hub.downloads) == 3


async def test_a_damaged_download_of_the_default_is_fetched_again_and_then_refused(hub):
    with pytest.raises(EncoderError, match="arrived damaged"):
        await load(DEFAULT, print)
    assert [file for _, file in hub.downloads] == ["config.json"] * 2
    assert not Source(DEFAULT).prepared_folder().exists()


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("config.json", '{"model_type": "gpt2"}', "only BERT"),
        ("model.safetensors", "cut off", "Safetensor"),
        ("tokenizer.json", None, "No such file"),
    ],
)
async def test_an_unusable_folder_is_refused_with_its_cause(file, content, cause, hub):
    (hub.folder / file).write_text(content) if content else (hub.folder / file).unlink()
    with pytest.raises(EncoderError, match=cause):
        await load(str(hub.folder), print)


async def test_a_prepared_encoder_serves_the_very_first_message(encoder, tmp_path, monkeypatch):
    monkeypatch.setattr("bot.encoder.loader._LONGEST_WAIT", 300)
    async with Talk(tmp_path) as talk, in_background(talk.app.learner, DEFAULT):
        assert (await talk.app.learner.advise("anna", "Guten Rutsch")).encoder == encoder.name


async def chat(folder, *flags, **variables):
    (folder / "config.toml").touch()
    return await asyncio.create_subprocess_exec(
        *(*GEMERKT, "chat", *flags, "--data", "data"),
        cwd=folder,
        env=clean_environment(**variables),
        **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE),
    )


async def test_the_bot_answers_while_the_encoder_is_fetched(hub, tmp_path):
    hub.open.clear()
    process = await chat(tmp_path, GEMERKT_LEARNING__ENCODER="acme/tiny")
    async with asyncio.timeout(120):
        process.stdin.write(b"notiz: Milch\n")
        await process.stdout.readuntil(b"Notiert: Milch")
        assert hub.downloads == []
        hub.open.set()
        assert b"wird einmalig geladen" in await process.stderr.readuntil(b"ist bereit")
        output, _ = await process.communicate(b"Was habe ich zu Milch notiert?\n")
    assert "• Milch" in output.decode()


async def test_offline_it_says_so_and_carries_on(hub, tmp_path):
    process = await chat(tmp_path, "--json", HF_HUB_OFFLINE="1")
    output, errors = await process.communicate(b'{"text": "Zeig alle Notizen"}\n')
    assert json.loads(output)["skill"] == "notes.search"
    assert b"No encoder, so going on with n-grams" in errors
    assert b"Traceback" not in errors


@pytest.fixture
def without_onnxruntime(tmp_path, monkeypatch):
    """For child processes, in which it can then be neither found nor imported."""
    (tmp_path / "sitecustomize.py").write_text("import sys\nsys.modules['onnxruntime'] = None\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)


@pytest.mark.usefixtures("without_onnxruntime")
async def test_without_onnxruntime_it_says_so_once_and_downloads_nothing(hub, tmp_path):
    process = await chat(tmp_path, "--json")
    output, errors = await process.communicate(b'{"text": "notiz: Milch"}\n' * 2)
    assert [json.loads(line)["skill"] for line in output.splitlines()] == ["notes.add"] * 2
    [line] = errors.decode().splitlines()
    assert "onnxruntime is not installed" in line
    assert hub.downloads == []
    assert not (tmp_path / "cache").exists()


def doctor_on_the_encoder(folder, environment):
    (folder / "config.toml").touch()
    command = (*GEMERKT, "doctor", "--data", "data")
    ran = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    [line] = (line for line in ran.stdout.splitlines() if line.split()[1] == "encoder")
    return line


@pytest.mark.usefixtures("without_onnxruntime")
def test_without_onnxruntime_the_doctor_warns(tmp_path):
    line = doctor_on_the_encoder(tmp_path, clean_environment())
    assert line.startswith("warn")
    assert "onnxruntime is not installed" in line


def new_account(home):
    """An environment with an empty home, and without what else might switch telemetry off."""
    home.mkdir(exist_ok=True)
    kept = {k: v for k, v in os.environ.items() if k in ("PATH", "PYTHONPATH")}
    return kept | {"HOME": str(home), "XDG_CACHE_HOME": str(home / ".cache")}


def test_running_the_real_encoder_leaves_no_telemetry(encoder, tmp_path):
    home = tmp_path / "home"
    link = home / ".cache/gemerkt/encoders/2" / encoder.name
    link.parent.mkdir(parents=True)
    link.symlink_to(Source(DEFAULT).prepared_folder())
    before = set(home.rglob("*"))
    assert doctor_on_the_encoder(tmp_path, new_account(home)).startswith("ok")
    assert set(home.rglob("*")) == before


def test_preparing_an_encoder_leaves_no_telemetry(tmp_path):
    write_tiny_bert(tmp_path / "model")
    command = (sys.executable, "-m", "bot.encoder.prepare", tmp_path / "model", tmp_path / "out")
    subprocess.run(command, env=new_account(tmp_path / "home"), check=True)
    assert list((tmp_path / "home").iterdir()) == []


def test_the_hub_client_has_its_telemetry_off(tmp_path):
    program = (
        "import bot.encoder.prepare, huggingface_hub.constants as constants;"
        "print(constants.HF_HUB_DISABLE_TELEMETRY)"
    )
    output = subprocess.check_output([sys.executable, "-c", program], env=new_account(tmp_path))
    assert output == b"True\n"
