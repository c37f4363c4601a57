"""Prints the provider file for Beam YAML: ``python -m lance_beam > lance.yaml``."""

from importlib import resources

print(resources.files("lance_beam").joinpath("providers.yaml").read_text(), end="")
