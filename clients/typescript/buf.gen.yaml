version: v2
inputs:
  - directory: protos
    exclude_paths:
      - protos/turnfold/v1/worker_service.proto
plugins:
  - local: node_modules/.bin/protoc-gen-es
    out: .
    opt: target=ts,import_extension=js
