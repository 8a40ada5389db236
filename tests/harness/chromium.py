"""Finds a Chromium for the tests. Run as a program, it installs one if there is none."""

import os
import shutil
import subprocess
import sys

NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"]


def chromium_on_path():
    return next(filter(None, map(shutil.which, NAMES)), None)


def install():
    if shutil.which("apt-get") and os.geteuid() == 0:
        command = "apt-get update -qq && apt-get install -qqy --no-install-recommends chromium"
        subprocess.run(command, shell=True, env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"})
    playwright = [sys.executable, "-m", "playwright", "install", "chromium"]
    if not chromium_on_path() and subprocess.run(playwright).returncode:
        sys.exit("The tests need Chromium. Install it so that `chromium` is on your PATH.")


if __name__ == "__main__" and not chromium_on_path():
    install()
