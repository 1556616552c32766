"""`turnfold status`."""

import json

from turnfold_cli.commands.shared_flags import (
    json_flag,
    service_flags,
)
from turnfold_cli.flags import (
    command,
)
from turnfold_cli.targets import Service


@command("status")
@service_flags
@json_flag
def status(service: Service, as_json: bool) -> None:
    """Show the workers, their queues and dead-lettered jobs."""
    from turnfold_cli.output.errors import CommandError
    from turnfold_cli.output.listing import as_plain_data
    from turnfold_cli.output.status_report import print_status
    from turnfold_cli.service_access import as_operator
    from turnfold_local.data_folder import data_folder

    # A service started only to be asked would have nothing to report.
    folder = data_folder(service.data)
    if not (service.server or folder.announced("address")):
        raise CommandError(f"no service is running on {folder.path}; name another with --server")
    with as_operator(service) as (client, token):
        reply = client.get_status(token)
    if as_json:
        print(json.dumps(as_plain_data(reply)))
    else:
        print_status(reply)
