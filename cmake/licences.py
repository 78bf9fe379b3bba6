"""Prints the licences of the conda packages that regraft carries: those named, and the owners of some libraries."""

import argparse
import json
import sys
from pathlib import Path


def notice(package: dict[str, str]) -> str:
    folder = Path(package["extracted_package_dir"], "info/licenses")
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    if not files:
        sys.exit(f"{folder} has no licence of {package['name']}; remove the environment, so that it is fetched again")
    title = f"{package['name']} {package['version']} ({package['license']})"
    return "\n\n".join([f"{title}\n{'=' * len(title)}", *(path.read_text(errors="replace") for path in files)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--environments", type=Path, nargs="+", required=True)
    parser.add_argument("--libraries", type=Path, required=True)
    parser.add_argument("--packages", nargs="+", required=True)
    options = parser.parse_args()
    libraries = {f"lib/{path.name}" for path in options.libraries.iterdir()}
    carried: dict[str, dict[str, str]] = {}
    for environment in options.environments:
        for record in environment.glob("conda-meta/*.json"):
            package = json.loads(record.read_text())
            if package["name"] in options.packages or libraries.intersection(package["files"]):
                carried.setdefault(package["name"], package)
    if missing := set(options.packages) - carried.keys():
        sys.exit(f"no environment has {', '.join(sorted(missing))}")
    print("regraft carries these as conda-forge builds them. https://conda-forge.org has their sources.\n")
    print("\n\n".join(notice(carried[name]) for name in sorted(carried)))


if __name__ == "__main__":
    main()
