"""What a Redis is asked, and what it holds."""

from contextlib import contextmanager

# The feed's shards have leases too, which come and go in the background.
JOB_LEASES = "tf:{p*}:leases"


@contextmanager
def commands_to(redis):
    """A list that, once the block ends, has each command that ran during it, scripts' too."""
    commands = []
    with redis.monitor() as monitor:
        yield commands
        redis.echo("done")
        while not (line := monitor.connection.read_response()).endswith(b'"ECHO" "done"'):
            commands.append(line.decode().partition("] ")[2].replace('"', ""))
