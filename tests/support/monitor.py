"""What a Redis is asked."""

from contextlib import contextmanager


@contextmanager
def commands_to(redis):
    """A list that, once the block ends, has each command that ran during it, scripts' too."""
    commands = []
    with redis.monitor() as monitor:
        yield commands
        redis.echo("done")
        while not (line := monitor.connection.read_response()).endswith(b'"ECHO" "done"'):
            commands.append(line.decode().partition("] ")[2].replace('"', ""))
