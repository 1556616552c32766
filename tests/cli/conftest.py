from contextlib import closing

import pytest

from tests.support.screen import Screen
from tests.support.webhooks import Receiver


@pytest.fixture
def open_screen(tmp_path):
    screens = []

    def start(*arguments, **variables):
        screens.append(Screen(*arguments, TURNFOLD_DATA=str(tmp_path / "data"), **variables))
        return screens[-1]

    yield start
    for screen in screens:
        screen.close()


@pytest.fixture
def receiver():
    with closing(Receiver()) as running:
        yield running
