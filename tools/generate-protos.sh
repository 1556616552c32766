#!/bin/sh
# Usage: generate-protos.sh VENV_BIN OUTPUT_FOLDER
set -eu
PATH="$(cd "$1" && pwd):$PATH"
exec python -m grpc_tools.protoc --proto_path=protos \
    --python_out="$2" --grpc_python_out="$2" --mypy_out="quiet:$2" --mypy_grpc_out="quiet:$2" \
    protos/turnfold/v1/*.proto
