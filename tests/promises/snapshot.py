"""Writes a release's folder from a checkout: `make snapshot ARGS=release-2`."""

import argparse
import json
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path

from tests.promises import data_folder, flags, metrics, protos, python_names, typescript
from tests.promises.releases import write_json
from tests.support.processes import ROOT


def write_protos(checkout, folder, scratch):
    protos.write_image(checkout, folder / "protos.binpb")
    write_json(folder / "errors.json", protos.listed_errors(checkout))


def write_python(checkout, folder, scratch):
    # For OpenSpiel, an extra that the checkout may lack.
    our_libraries = sysconfig.get_path("platlib")
    command = [checkout / ".venv/bin/python", "-P", python_names.__file__, our_libraries]
    write_json(folder / "python.json", json.loads(subprocess.check_output(command)))


def write_flags(checkout, folder, scratch):
    subprocess.run([checkout / ".venv/bin/python", "-P", flags.__file__, folder], check=True)


def write_typescript(checkout, folder, scratch):
    typescript.copy_sources(checkout, scratch)
    typescript.write_declarations(scratch, folder / "typescript")


def write_metrics(checkout, folder, scratch):
    write_json(folder / "metrics.json", metrics.metric_series(scratch / "data", _command(checkout)))


def write_data_folder(checkout, folder, scratch):
    data_folder.write_archive(_command(checkout), scratch, folder / "data-folder.tar.gz")


# Each takes the checkout, the release's folder, and an empty folder to work in.
WRITERS = (
    write_protos,
    write_python,
    write_flags,
    write_typescript,
    write_metrics,
    write_data_folder,
)


def _command(checkout):
    return str(checkout / ".venv/bin/turnfold")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", help="the new folder in tests/promises, such as release-2")
    parser.add_argument(
        "--checkout", type=Path, default=ROOT, help="an installed one (default: this one)"
    )
    arguments = parser.parse_args()
    target = Path(__file__).parent / arguments.name
    if not arguments.name.startswith("release-"):
        parser.error("only a folder whose name starts with release- is checked")
    with tempfile.TemporaryDirectory() as staging:
        for write in WRITERS:
            with tempfile.TemporaryDirectory() as scratch:
                write(arguments.checkout.resolve(), Path(staging), Path(scratch))
        written = list(Path(staging).iterdir())
        if kept := [path.name for path in written if (target / path.name).exists()]:
            parser.error(f"a release is never rewritten, and {target} already has {kept[0]}")
        target.mkdir(exist_ok=True)
        for path in written:
            shutil.move(path, target)
    print(f"Wrote {target}.")


if __name__ == "__main__":
    main()
