"""What the tests of the record commands share."""

import json


def finished(api, number=0):
    match = api.create(game="overland-route")
    api.play(match, seed=number)
    return match


def reports(done):
    return [json.loads(line) for line in done.stdout.splitlines()]
