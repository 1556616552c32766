version: v2
modules:
  - path: protos
lint:
  use:
    - STANDARD
    - COMMENTS
# The strictest category: it guards generated code as well as the wire and JSON forms.
breaking:
  use:
    - FILE
