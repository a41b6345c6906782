"""Prints each dependency of setup.cfg at its lower bound, for `make test-lowest`."""

import configparser
import re

if __name__ == "__main__":
    (config := configparser.ConfigParser()).read("setup.cfg")
    requirements = config["options"]["install_requires"] + config["options.extras_require"]["parquet"]
    for name, version in re.findall(r"^([\w-]+)\S*?>=([\d.]+)", requirements, re.MULTILINE):
        # `make test-torch` tries other releases of torch, whose builds take gigabytes.
        # Transformers, which the tests need, asks for a later regex than we do.
        if name not in ("torch", "regex"):
            print(f"{name}=={version}")
