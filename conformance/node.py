"""Node 24 and the pinned packages, installed inside this folder when they are missing."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
OWN_NODE = HERE / ".node"
ENV = os.environ | {"PATH": f"{OWN_NODE / 'bin'}{os.pathsep}{os.environ['PATH']}"}


def run(*command: object, check: bool = True) -> subprocess.CompletedProcess[str]:
    """Run a program with Node on its PATH. With `check`, a failure ends the whole run."""
    words = [str(word) for word in command]
    done = subprocess.run(words, cwd=HERE, env=ENV, capture_output=True, text=True, timeout=600)
    if check and done.returncode:
        sys.exit(f"Failed: {' '.join(words)}\n{done.stdout}{done.stderr}")
    return done


def install() -> None:
    if _node_version() < 24:
        if not shutil.which("micromamba"):
            sys.exit("These checks need Node 24 or later on PATH, or micromamba to install it.")
        print("Installing Node 24 from conda-forge.", flush=True)
        run("micromamba", "create", "-y", "-p", OWN_NODE, "-c", "conda-forge", "nodejs=24")
    if run("npm", "ls", check=False).returncode:
        print("Installing the pinned packages.", flush=True)
        run("npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund")


def _node_version() -> int:
    if not shutil.which("node", path=ENV["PATH"]):
        return 0
    return int(run("node", "--version").stdout.lstrip("v").split(".")[0])
