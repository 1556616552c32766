"""The log of a command that keeps running, for people or as JSON Lines."""

import json
import logging
from datetime import UTC, datetime

EXTRA_FIELDS = ("match_id", "seat", "trace_id")


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "pid": record.process,
            "message": record.getMessage(),
            **{
                name: vars(record)[name]
                for name in EXTRA_FIELDS
                if vars(record).get(name) is not None
            },
        }
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        return json.dumps(line)


def start_logging(as_json: bool) -> None:
    handler = logging.StreamHandler()
    plain = logging.Formatter("%(asctime)s %(levelname)s %(message)s")
    handler.setFormatter(JsonFormatter() if as_json else plain)
    logging.basicConfig(level=logging.INFO, handlers=[handler])
    logging.getLogger("grpc._cython.cygrpc").addFilter(_is_not_a_hang_up)


def _is_not_a_hang_up(record: logging.LogRecord) -> bool:
    """gRPC logs an error when a caller's deadline passes just as the reply is sent."""
    return not (record.exc_info and type(record.exc_info[1]).__name__ == "ExecuteBatchError")
