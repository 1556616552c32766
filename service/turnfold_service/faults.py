"""Tells the operator when a game's code raises."""

import logging
import traceback

from turnfold_engine.rules.errors import Reason, Refusal

logger = logging.getLogger(__name__)


def log_fault(refusal: Refusal) -> None:
    """Log where it raised, and not the exception's text, which might show a hidden card."""
    if refusal.reason is Reason.GAME_FAULT:
        frames = traceback.format_tb((refusal.__cause__ or refusal).__traceback__)
        logger.error("%s\n%s", refusal, "".join(frames).rstrip())
