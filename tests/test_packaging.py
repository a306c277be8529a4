"""The project as it is installed: outside the checkout, read-only, and with no home folder."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from huggingface_hub import hf_hub_download

from topicloom.models.text.encoder_files import FILES, MODEL, REVISION

ROOT = Path(__file__).parents[1]
PARTS = ("daemon", "knowledge", "models")


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository of the working tree, where links are plain files, as on Windows."""
    copy = tmp_path_factory.mktemp("source")
    for part in (*PARTS, "topicloom"):
        junk = shutil.ignore_patterns("__pycache__", *(PARTS if part == "topicloom" else ()))
        shutil.copytree(ROOT / part, copy / part, ignore=junk)
    for part in PARTS:
        (copy / "topicloom" / part).write_text(f"../{part}")
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, copy)
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for words in (["init"], ["add", "."], [*author, "commit", "-m", "All"]):
        subprocess.run(["git", *words], cwd=copy, check=True, capture_output=True)
    return copy


def encoder_folder():
    *_, last = (hf_hub_download(MODEL, name, revision=REVISION) for name in FILES)
    return Path(last).parent


def pip(*arguments):
    options = ["--quiet", "--no-deps", "--no-build-isolation", "--no-cache-dir"]
    subprocess.run([sys.executable, "-m", "pip", *map(str, arguments), *options], check=True)


def test_the_wheel_holds_the_whole_tree(source, tmp_path):
    tree = {
        f"topicloom/{path.relative_to(source).as_posix()}"
        for part in PARTS
        for path in (source / part).rglob("*")
        if path.is_file()
    }
    pip("wheel", source, "--wheel-dir", tmp_path)
    (wheel,) = tmp_path.glob("*.whl")
    assert tree - set(zipfile.ZipFile(wheel).namelist()) == set()


def test_an_install_from_git_runs_the_demo_read_only_and_homeless(source, tmp_path, unprivileged):
    site = tmp_path / "site"
    pip("install", f"git+{source.as_uri()}", "--target", site)
    for folder in (site, *(path for path in site.rglob("*") if path.is_dir())):
        folder.chmod(0o555)
    env = {"PATH": os.environ["PATH"], "PYTHONPATH": str(site), "HOME": str(site / "nobody")}
    env["TOPICLOOM_ENCODER__FOLDER"] = str(encoder_folder())  # there is nowhere to fetch it to
    done = unprivileged("demo", "--no-serve", env=env, cwd=site)
    assert done.returncode == 0, done.stderr
    assert "synthetic" in done.stdout
    assert "election" in done.stdout.lower()
    assert "battery" in done.stdout
