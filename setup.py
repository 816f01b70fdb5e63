"""Puts the C++ build into the wheel, so that pip installs the command and the library beside the Python package."""
import os
import re
import subprocess
from pathlib import Path

import setuptools

ROOT = Path(__file__).parent.absolute()


class InstallNative(setuptools.Command):  # type: ignore[misc]
    user_options: list[object] = []

    def initialize_options(self) -> None:
        self.install_dir = None

    def finalize_options(self) -> None:
        self.set_undefined_options("install", ("install_data", "install_dir"))

    def run(self) -> None:
        build = os.environ.get("LWSTUNE_BUILD_DIR")
        if not build:
            subprocess.run([ROOT / "scripts/build"], stdin=subprocess.DEVNULL, check=True)
        subprocess.run(["cmake", "--install", build or ROOT / "build/release", "--strip", "--prefix", str(self.install_dir)], check=True)


class Native(setuptools.Distribution):  # type: ignore[misc]
    def has_ext_modules(self) -> bool:
        return True

    def has_data_files(self) -> bool:
        return True


WORK = ROOT / "build/wheel"
WORK.mkdir(parents=True, exist_ok=True)
setuptools.setup(version=re.findall(r"project\(lwstune VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0],
                 distclass=Native, cmdclass={"install_data": InstallNative},
                 options={"build": {"build_base": str(WORK)}, "egg_info": {"egg_base": "build/wheel"}})
