"""Puts an installed hfc inside the Python module. pyproject.toml says the rest."""

import os
import subprocess
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.build_py import build_py

ROOT = Path(__file__).resolve().parent
BUILD = Path(os.environ.get("HF_BUILD_DIR") or ROOT / "build").resolve()


class BuildWithCompiler(build_py):
    def run(self) -> None:
        super().run()
        subprocess.run([ROOT / "tools/install", "python"], check=True)
        subprocess.run(["cmake", "--build", BUILD, "--target", "hf_cluster"], check=False)
        home = Path(self.build_lib, "hf/_home").resolve()
        subprocess.run(["cmake", "--install", BUILD, "--prefix", home, "--strip"], check=True)


class NativeDistribution(Distribution):
    def has_ext_modules(self) -> bool:
        return True


(BUILD / "wheel").mkdir(parents=True, exist_ok=True)
setup(
    cmdclass={"build_py": BuildWithCompiler},
    distclass=NativeDistribution,
    options={"build": {"build_base": str(BUILD / "wheel")}, "egg_info": {"egg_base": str(BUILD / "wheel")}},
)
