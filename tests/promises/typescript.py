"""Declares a checkout's TypeScript, and has tsc compare it with a release's declarations.

A release keeps only the names of the generated modules' exports. buf checks their shapes, and tsc
would take a field that was added to a message for a break.
"""

import json
import re
import shutil
import subprocess
from pathlib import Path

from tests.promises.releases import read_json, write_json
from tests.support.processes import ROOT

TSC = ROOT / "node_modules/.bin/tsc"
# The modules of clients/web/src/board that the manual tells a board's author to import.
BOARD_MODULES = ("controls", "plain", "seats", "table")
EXPORT = re.compile(r"^export (?:declare )?(?:const|enum|type) (\w+)", re.M)


def copy_sources(checkout, project):
    """A project that has the checkout's clients, with this checkout's tools and libraries."""
    for folder in ("clients/typescript", "clients/web"):
        built = shutil.ignore_patterns("node_modules", "dist")
        shutil.copytree(checkout / folder, project / folder, ignore=built)
    shutil.copy(checkout / "tsconfig.json", project)
    (project / "node_modules").symlink_to(ROOT / "node_modules")
    # Nearer than the workspace's own link, so that the package's name means the copy.
    (project / "clients/node_modules").mkdir()
    (project / "clients/node_modules/turnfold-client").symlink_to("../typescript")


def write_declarations(project, folder):
    client, board = _declare_client(project), _declare_board(project)
    shutil.copytree(client, folder / "client", ignore=shutil.ignore_patterns("gen"))
    (folder / "board").mkdir()
    for module in BOARD_MODULES:
        shutil.copy(board / f"{module}.d.ts", folder / "board")
    exports = {
        file.name.removesuffix(".d.ts"): " ".join(EXPORT.findall(file.read_text()))
        for file in client.glob("gen/turnfold/v1/*.d.ts")
    }
    write_json(folder / "v1.json", exports)


def type_errors(project, folder):
    """What tsc says against using the project in place of the declarations in the folder."""
    check = project / "clients/check"
    shutil.copytree(folder / "client", check / "released")
    (check / "released/gen").symlink_to(_declare_client(project) / "gen")
    shutil.copytree(_declare_board(project), check / "board")
    # Beside today's, so that both sides' controls take the BoardProps that today's page passes.
    for file in (folder / "board").iterdir():
        shutil.copy(file, check / "board" / f"released-{file.name}")
    shutil.copy(Path(__file__).with_name("compatible.ts"), check)
    (check / "exports.ts").write_text("".join(_imports_of_every_export(folder)))
    # Without the workspace's condition, the package resolves as it does for a user.
    settings = {"customConditions": [], "noUnusedLocals": False, "skipLibCheck": True}
    return _tsc(check, ["compatible.ts", "exports.ts"], settings)


def _imports_of_every_export(folder):
    index = (folder / "client/index.d.ts").read_text()
    root = re.findall(r"(\w+)\s*(?:,|$)", ",".join(re.findall(r"{(.*?)}", index, re.S)))
    modules = {"turnfold-client": root} | {
        f"turnfold-client/v1/{module}": names.split()
        for module, names in read_json(folder / "v1.json").items()
    }
    for number, (module, names) in enumerate(modules.items()):
        aliases = ", ".join(f"{name} as {name}{number}" for name in names)
        yield f'import type {{ {aliases} }} from "{module}";\n'


def _declare_client(project):
    package = project / "clients/typescript"
    command = [TSC, "--emitDeclarationOnly", "--removeComments"]
    declared = subprocess.run(command, cwd=package, capture_output=True, text=True)
    assert declared.returncode == 0, declared.stdout
    return package / "dist"


def _declare_board(project):
    web = project / "clients/web"
    settings = {"noEmit": False, "declaration": True, "emitDeclarationOnly": True}
    settings |= {"removeComments": True, "rootDir": "src", "outDir": "dist", "customConditions": []}
    errors = _tsc(web, ["src/board", "src/modules.d.ts"], settings)
    assert not errors, errors
    return web / "dist/board"


def _tsc(folder, include, settings):
    config = {"extends": "../../tsconfig.json", "compilerOptions": settings, "include": include}
    (folder / "tsconfig.json").write_text(json.dumps(config))
    checked = subprocess.run([TSC], cwd=folder, capture_output=True, text=True)
    assert checked.returncode == 0 or checked.stdout, checked.stderr
    return checked.stdout
