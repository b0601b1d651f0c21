"""Tells the core where pip has put the libraries that it loads on first use."""

import importlib.util
import os
from pathlib import Path

from . import _core

#: Packages of libraries, and the folders within them. NVIDIA's has one folder for all of CUDA 13,
#: and one for each library of CUDA 12.
FOLDERS = {"nvidia": "*/lib", "scipy_openblas32": "lib"}


def add_folders_of_wheels() -> None:
    """Imports none of them, and loads nothing."""
    for package, pattern in FOLDERS.items():
        found = importlib.util.find_spec(package)
        for root in (found and found.submodule_search_locations) or ():
            for folder in sorted(Path(root).glob(pattern)):
                _core.add_library_folder(os.fsencode(folder))
