"""Each way to install gives a command that works from a stranger's folder."""

import json
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import zipfile
from pathlib import Path

import pytest
from uv import find_uv_bin

from tests.support.program import clean_environment

ROOT = Path(__file__).parent.parent
UV = find_uv_bin()


def run(*command, cwd, stdin="", **variables):
    # A git hook's or a test runner's variables would point the tools back at this checkout.
    inherited = re.compile(r"GIT_(DIR|INDEX_FILE|WORK_TREE)|PYTHONPATH|VIRTUAL_ENV")
    environment = {k: v for k, v in clean_environment().items() if not inherited.fullmatch(k)}
    # Hard links cannot reach uv's cache from a folder in memory, and copies take long.
    environment["UV_LINK_MODE"] = "symlink"
    result = subprocess.run(
        command,
        cwd=cwd,
        env=environment | variables,
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        timeout=600,
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A repository of the working tree's files, committed or not."""
    folder = tmp_path_factory.mktemp("checkout")
    author = ("-c", "user.name=Test", "-c", "user.email=test@example.org")
    run("git", "init", cwd=folder)
    run("git", f"--git-dir={folder / '.git'}", f"--work-tree={ROOT}", "add", ".", cwd=ROOT)
    run("git", *author, "commit", "--no-gpg-sign", "--no-verify", "-m", "Snapshot", cwd=folder)
    run("git", "checkout", "--", ".", cwd=folder)
    return folder


def install(requirement, checkout, folder):
    """With the locked versions, which are already in uv's cache."""
    environment = folder / "environment"
    locked = ("--frozen", "--no-dev", "--no-install-project", "--python", sys.executable)
    run(UV, "sync", *locked, cwd=checkout, UV_PROJECT_ENVIRONMENT=str(environment))
    # --exact removes each library that the requirement does not ask for itself.
    run(UV, "pip", "install", "--python", environment, "--exact", requirement, cwd=folder)
    return environment / "bin" / "gemerkt"


def lend_bytecode(environment):
    """Of the libraries. Python uses it only beside a source of the same size and time."""
    ours = Path(sysconfig.get_path("purelib"))
    [theirs] = environment.glob("lib/*/site-packages")
    for compiled in ours.rglob("__pycache__"):
        target = theirs / compiled.relative_to(ours)
        if target.parent.is_dir() and not target.exists():
            # Another worker may be writing a file, under a name with a number at its end.
            shutil.copytree(compiled, target, ignore=shutil.ignore_patterns("*.pyc.*"))


def save_a_note(gemerkt, folder):
    lend_bytecode(gemerkt.parent.parent)
    elsewhere = folder / "elsewhere"
    (elsewhere / "skills").mkdir(parents=True)
    for decoy in ("bot.py", "skills/__init__.py"):
        (elsewhere / decoy).write_text(f"raise SystemExit('the wrong {decoy} was imported')\n")
    (elsewhere / "config.toml").write_text('[plugins]\nfolder = "own"\n')
    shutil.copytree(ROOT / "examples/plugin/plugins", elsewhere / "own")
    output = run(
        *(gemerkt, "chat", "--json", "--data", folder / "data"),
        cwd=elsewhere,
        stdin='{"text": "Würfle mit 6 Seiten"}\n{"text": "notiz: Milch kaufen"}\n',
        GEMERKT_LEARNING__ENCODER="none",
    )
    rolled, reply = map(json.loads, output.splitlines())
    assert (rolled["status"], rolled["skill"]) == ("done", "roll")
    return reply["status"], reply["skill"]


def test_the_wheel_runs(checkout, tmp_path):
    run(UV, "build", "--python", sys.executable, "--out-dir", tmp_path / "dist", cwd=checkout)
    [wheel] = (tmp_path / "dist").glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        models = {"learning/base/letters.npz", "learning/base/encoder.npz"}
        assert {"gemerkt/py.typed", *models} <= set(archive.namelist())
    assert save_a_note(install(wheel, checkout, tmp_path), tmp_path) == ("done", "notes.add")


def test_an_install_from_git_runs(checkout, tmp_path):
    gemerkt = install(f"gemerkt @ git+{checkout.as_uri()}", checkout, tmp_path)
    assert save_a_note(gemerkt, tmp_path) == ("done", "notes.add")


@pytest.mark.parametrize(
    ("platform", "has_encoder"),
    [
        ("x86_64-manylinux_2_28", True),
        ("aarch64-manylinux_2_28", True),
        ("aarch64-apple-darwin", True),
        ("x86_64-apple-darwin", False),
    ],
)
def test_the_newest_allowed_python_needs_no_compiler(platform, has_encoder, checkout, tmp_path):
    project = tomllib.loads((checkout / "pyproject.toml").read_text())["project"]
    _, too_new = project["requires-python"].split("<3.")
    locked = run(
        UV, "export", "--frozen", "--no-dev", "--no-emit-project", "--extra=voice", cwd=checkout
    )
    (tmp_path / "locked.txt").write_text(locked)
    resolved = run(
        *(UV, "pip", "compile", "locked.txt", "--no-deps", "--python", sys.executable),
        *("--python-version", f"3.{int(too_new) - 1}", "--python-platform", platform),
        # atomicwrites has no wheel, but is pure Python.
        *("--only-binary", ":all:", "--no-binary", "atomicwrites"),
        # An Intel Mac compiles this one, as the README says.
        *(("--no-binary", "python-crfsuite") if platform == "x86_64-apple-darwin" else ()),
        cwd=tmp_path,
        MACOSX_DEPLOYMENT_TARGET="14.0",
    )
    assert ("onnxruntime==" in resolved) == ("faster-whisper==" in resolved) == has_encoder


def dockerfile_stages():
    """Each stage as a list of (instruction, argument)."""
    text = (ROOT / "Dockerfile").read_text(encoding="utf-8").replace("\\\n", " ")
    stages = re.split(r"^FROM .*", text, flags=re.MULTILINE)[1:]
    return [re.findall(r"^([A-Z]+) (.*)", stage, re.MULTILINE) for stage in stages]


def replay(stage, context, root):
    """Runs a stage with `root` for "/". Of its commands only uv's run: the rest change the host."""
    allowed = re.findall(r"^!(.*)", (context / ".dockerignore").read_text(), re.MULTILINE)
    folder, variables = root, {}
    for instruction, argument in stage:
        words = shlex.split(argument)
        if instruction == "WORKDIR":
            folder = root / argument.lstrip("/")
            folder.mkdir(parents=True)
        elif instruction == "ENV":
            variables |= dict(word.replace("=/", f"={root}/").split("=", 1) for word in words)
        elif instruction == "COPY":
            for source in words[:-1]:
                assert source in allowed, f".dockerignore hides {source}"
                copy = shutil.copytree if (context / source).is_dir() else shutil.copy
                copy(context / source, folder / words[-1])
        elif instruction == "RUN" and words[0] == "uv":
            # Compiling every dependency would take longer than all the rest.
            overrides = {"UV_PYTHON": sys.executable, "UV_COMPILE_BYTECODE": "0"}
            run(UV, *words[1:], cwd=folder, **variables | overrides)


def test_what_the_dockerfile_builds_runs_without_its_sources(checkout, tmp_path):
    build, final = dockerfile_stages()
    root = tmp_path / "root"
    replay(build, checkout, root)
    shutil.rmtree(root / dict(build)["WORKDIR"].lstrip("/"))
    _, source, target = dict(final)["COPY"].split()
    [command] = json.loads(dict(final)["ENTRYPOINT"])
    assert source == target, "the environment's scripts hold their own path"
    assert f"PATH={target}/bin:" in dict(final)["ENV"]
    gemerkt = root / target.lstrip("/") / "bin" / command
    assert save_a_note(gemerkt, tmp_path) == ("done", "notes.add")


def test_the_image_serves_without_root_and_keeps_its_data_in_a_volume():
    final = dict(dockerfile_stages()[-1])
    assert int(final["USER"]) > 0
    assert f"--uid {final['USER']} " in final["RUN"]
    assert f"GEMERKT_DATA={final['VOLUME']}" in final["ENV"].split()
    assert json.loads(final["ENTRYPOINT"]) + json.loads(final["CMD"]) == ["gemerkt", "run"]


def test_an_mcp_server_gets_a_writable_home_in_the_image_and_the_unit():
    final = dict(dockerfile_stages()[-1])
    [home] = re.findall(r"\bHOME=(\S+)", final["ENV"])
    assert Path(home).is_relative_to(final["VOLUME"])
    assert home in final["RUN"].split()
    unit = (ROOT / "deploy/gemerkt.service").read_text(encoding="utf-8")
    [cache] = re.findall(r"^CacheDirectory=(.*)", unit, re.MULTILINE)
    assert f"Environment=HOME=/var/cache/{cache} " in unit
