"""`turnfold train`, its arithmetic, and its files."""

import io
import json
import shutil
import signal
import zipfile
from dataclasses import replace
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import msgspec
import numpy as np
import pytest

from rig.plugins.briscola import Briscola
from rig.plugins.poker import Kuhn
from rig.plugins.spades import RANKS, SUITS, Spades
from tests.plugins.unusual.unusual_games import Climb, Ladder, Together, TogetherEvaluator
from tests.support.processes import ROOT, turnfold
from tests.support.servers import WORKER_TOKEN
from tests.support.waiting import until
from turnfold_ai import Evaluator, decision_at
from turnfold_ai.arena.pools import Pool
from turnfold_ai.games.oregon import MODEL
from turnfold_ai.models.file import ModelFile, read_model
from turnfold_ai.models.vocabulary import random_positions
from turnfold_ai.search.driver import Budget
from turnfold_ai.searcher import Searcher, searcher_with
from turnfold_ai.training import jobs
from turnfold_ai.training.architecture import grown, initial_model
from turnfold_ai.training.batch import Batch
from turnfold_ai.training.jobs import SelfPlayJob, Table, play
from turnfold_ai.training.learner import Learner, initial_weights
from turnfold_ai.training.learning import Learning
from turnfold_ai.training.progress import HALFWAY, UNTRAINED, Measure
from turnfold_ai.training.trainer import Outcome, is_worth_searching
from turnfold_cli.output.training_report import training_report
from turnfold_common.errors import SetupError
from turnfold_engine import OVER, Rng
from turnfold_engine.rules.component_sets import set_from_file
from turnfold_engine.rules.registry import Registry, installed_games


@pytest.fixture
def table_of(monkeypatch):
    def table_of(game, evaluator=None):
        monkeypatch.setattr(jobs, "installed_games", partial(Registry, [game]))
        for module in ("jobs", "architecture"):
            name = f"turnfold_ai.training.{module}.evaluator_for"
            monkeypatch.setattr(name, lambda _: evaluator or Evaluator())
        return Table(game.name, [game.max_players], {})

    return table_of


def learnt(table, games, pool=None):
    learning = Learning(table, initial_model(table, seed=1), pool or Pool(), seed=1, games=0)
    learning.run(lambda started: games - started, lambda: learning.games / games)
    return learning.model


def forward(layers, inputs):
    first, second, last = (layer.astype(float) for layer in layers)
    lower = np.maximum(first[0] + inputs @ first[1:], 0)
    return last[:, 0] + np.maximum(second[0] + lower @ second[1:], 0) @ last[:, 1:].T


@pytest.mark.parametrize("chosen", [-1, 1])
def test_the_learners_gradients_are_those_of_its_loss(chosen):
    layers = [10 * layer for layer in initial_weights(3, (8, 8), 5, seed=1)]
    layers[1] /= 10

    def outputs(layers):
        chance, lead, *parts = forward(layers, np.array([0.5, 0, -1]))
        logits = np.array([parts[0] + parts[1], parts[0] + parts[2]])
        return chance, lead, logits - np.logaddexp(*logits)

    old = np.exp(outputs(layers)[2]) if chosen == 1 else np.array([0.2, 0.8])
    columns = [1], [[1, 0.3]], [chosen], [0.7], [3], [0, 2, 2], [0.5, 1, -2], [2], old, [2, 2]
    batch = Batch(*map(np.array, columns), np.array([2, 3, 2, 4]))

    def loss(layers):
        chance, lead, logs = outputs(layers)
        entropy = -np.exp(logs) @ logs
        gain = 0.7 * np.exp(logs[1]) / old[1] + 0.3 * entropy if chosen == 1 else old @ logs
        return np.logaddexp(0, -chance) + (lead - 0.3) ** 2 / 2 - gain

    for number, gradient in enumerate(Learner(layers, 1).gradients(batch, entropy_weight=0.3)):
        for place in np.ndindex(gradient.shape):
            nudged = [layer.astype(float) for layer in layers]
            nudged[number][place] += 1e-6
            assert (loss(nudged) - loss(layers)) / 1e-6 == pytest.approx(gradient[place], abs=1e-3)


@pytest.fixture
def briscola(table_of):
    initial = initial_model(table_of(Briscola()), seed=1)
    return ModelFile(initial.description, [*initial.layers[:2], 50 * initial.layers[2]])


def test_compiled_inference_agrees_with_numpy(briscola):
    model = Searcher(Briscola(), None, briscola).config.model
    for state in random_positions(Briscola(), [2], {}, 1):
        inputs, dense = model.inputs(state, 1), np.zeros(len(briscola.layers[0]) - 1)
        np.add.at(dense, list(inputs.indices), list(inputs.values))

        expected = 1 / (1 + np.exp(-forward(briscola.layers, dense)[1]))

        assert model.expected_return(model.hidden(inputs), 1) == pytest.approx(expected)


def test_a_model_sees_only_what_its_seat_may(briscola):
    searcher, moves = Searcher(Briscola(), None, briscola), set()
    for state in random_positions(Briscola(), [2], {}, 1):
        if state.to_move() != OVER:
            twin = state.clone()
            twin.redeal(state.to_move(), Rng(2))
            real, other = (
                searcher.think(one, Budget(simulations=20), Rng(1)) for one in (state, twin)
            )
            assert real == other
            moves.add(real[0].action)
    assert len(moves) > 5


def test_a_model_counts_seats_from_the_viewer(briscola):
    model, names = Searcher(Briscola(), None, briscola).config.model, briscola.description.features
    state = next(random_positions(Briscola(), [2], {}, 1))

    def points_seen(viewer):
        inputs = model.inputs(state, viewer)
        active = [names[index] for index in inputs.indices if index < len(names)]
        return {path[1] for path, kind, _ in active if (path[0], kind) == ("points", "number")}

    state.points = [11, 0]

    assert (points_seen(0), points_seen(1)) == ({"+0"}, {"+1"})


def test_self_play_is_with_the_components_that_it_is_given():
    oregon = installed_games().newest("oregon")
    short = set_from_file(oregon, oregon.component_file.replace("farmers = 14", "farmers = 1"))

    usual, shorter = (
        len(play(SelfPlayJob(Table("oregon", [2], {}, components), read_model(MODEL), range(1)))[0])
        for components in ("", short)
    )

    assert shorter < usual / 3


def test_self_play_with_no_luck_begins_at_many_positions(table_of):
    model = initial_model(table := table_of(Climb()), seed=1)

    batches = [play(SelfPlayJob(table, model, range(seed, seed + 1)))[0] for seed in range(9)]

    assert len(set(map(len, batches))) > 1


class ShortClimb(Climb):
    kind = type("ShortLadder", (Ladder,), {"length": 4})


@pytest.mark.parametrize(
    ("game", "evaluator", "games"),
    [(ShortClimb(), None, 200), (Together(), TogetherEvaluator(), 1000)],
)
def test_each_method_learns_in_a_fixed_number_of_games(table_of, game, evaluator, games):
    def strength(model):
        """Return the result, from 0 to 1, of always playing the move that is tried first."""
        searcher, state, rng = Searcher(game, evaluator, model), game.start(2, {}), Rng(1)
        while state.to_move() != OVER:
            state.apply(searcher.best_action(state, Budget(simulations=1), rng))
        return game.returns(state)[0] if evaluator else state.scores()[0] / state.length

    assert strength(None) < 0.7 < strength(learnt(table_of(game, evaluator), games))


@pytest.mark.slow
def test_self_play_learns_to_bluff_and_to_read_a_bet(table_of):
    searcher = Searcher(Kuhn(), None, learnt(table_of(Kuhn()), 50_000).with_usage(searches=0))

    def chance(move, *actions):
        decision = decision_at(Kuhn(), actions)
        found = searcher.think(decision.state, Budget(simulations=1), Rng(1), decision.past)
        return {Kuhn().action_text(decision.state, one.action): one.probability for one in found}[
            move
        ]

    bluff, value_bet = (chance("bet", "queen", card, "check") for card in ("jack", "king"))
    assert 0.1 < bluff < value_bet - 0.1
    assert (
        chance("call", "queen", "jack", "bet") < 0.4 < 0.8 < chance("call", "queen", "king", "bet")
    )


def test_a_run_does_not_depend_on_how_many_cores_play_it(table_of):
    table = table_of(Kuhn())

    alone, shared = (learnt(table, 600, Pool(count_cores=partial(int, n))) for n in (1, 3))

    assert all(map(np.array_equal, alone.layers, shared.layers))


class Shop(Climb):
    """Only a player who keeps to one pick is ever offered the prize."""

    def action_text(self, state, action):
        return f"{'prize' if state.picks == [0] * 11 else 'pick'} {action}"


def test_a_model_grows_to_know_what_its_own_play_comes_to(table_of):
    table, state = table_of(Shop()), Shop().start(1, {})
    before = initial_model(table, seed=1)
    before.layers[2][before.description.output_names(1).index("pick 0"), 0] = 5

    after = grown(before, table)

    assert "prize 3" in set(after.description.moves) - set(before.description.moves)
    old, new = (Searcher(Shop(), None, one).config.model for one in (before, after))
    assert new.probabilities(state, None) == pytest.approx(old.probabilities(state, None))


def test_a_history_has_one_input_for_each_suit_and_none_for_a_whole_card(table_of):
    told = initial_model(table_of(Spades()), seed=1).description.told

    assert [sum(suit in part for part in told) for suit in SUITS] == [1, 1, 1, 1]
    assert {*RANKS, "13"} <= {part.split()[-1] for part in told}


@pytest.mark.parametrize(("share", "searches"), [(0.503, False), (0.55, True)])
def test_with_hidden_cards_a_slight_gain_does_not_replace_the_policy(briscola, share, searches):
    measure = Measure(1, 4_000, share, (share - 0.002, share + 0.002))

    assert is_worth_searching(measure, briscola) == searches


def test_a_move_that_was_never_seen_whole_is_rated_by_its_words(briscola):
    about, outputs = briscola.description, briscola.layers[2]
    kept = [place for place, part in enumerate(about.moves) if "\t" in part]
    by_words = ModelFile(
        msgspec.structs.replace(about, moves=[about.moves[place] for place in kept]),
        [*briscola.layers[:2], outputs[[*range(5), *(5 + place for place in kept)]]],
    )
    state = next(random_positions(Briscola(), [2], {}, 1))

    policy = Searcher(Briscola(), None, by_words).config.model.probabilities(state, None)

    assert len(set(policy)) == 3


@pytest.mark.parametrize(
    ("share", "against", "is_doubted"), [(1, None, True), (0.7, None, False), (1, "rule", False)]
)
def test_a_hopeless_rival_is_not_taken_for_a_sign_of_strength(share, against, is_doubted):
    won, lost = Measure(1, 99, share, (share - 0.1, share)), Measure(1, 30, 0, (0, 0.1), "rule")
    outcome = Outcome(read_model(MODEL), {UNTRAINED: won, HALFWAY: won, "rule": lost})

    report = training_report(outcome, against, Path("a.npz"), Path("a.svg"))

    assert ("says little of how strong" in report) == is_doubted
    assert ("It loses: 0.0% (0.0% to 10.0%) against rule" in report) == bool(against)


def test_a_model_of_oregon_from_before_its_patterns_still_plays():
    oregon = installed_games().newest("oregon")
    released = ROOT / "tests/promises/release-2/oregon.npz"
    assert len(read_model(released).layers[0]) < len(read_model(MODEL).layers[0])

    played = turnfold("arena", oregon.name, f"{released}@20", "random", "--games", 8, "--json")

    assert json.loads(played.stdout)["players"][0]["win_rate"] == 1


def rezipped(**members):
    with np.load(MODEL) as arrays:
        np.savez(data := io.BytesIO(), **dict(arrays) | members)
    return data.getvalue()


def bomb():
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as file:
        file.writestr("first.npy", bytes(65 * 2**20))
    return data.getvalue()


@pytest.mark.parametrize(
    ("make", "saying"),
    [
        (lambda: b"", "is damaged, or is not a model"),
        (lambda: MODEL.read_bytes()[:-900], "is damaged"),
        (lambda: rezipped(first=np.array([print], object)), "is damaged"),
        (lambda: rezipped(second=np.zeros((3, 8))), "is damaged"),
        (lambda: rezipped(outputs=np.nan * read_model(MODEL).layers[2]), "is damaged"),
        (lambda: rezipped(first=read_model(MODEL).layers[0][:-1]), "features, but"),
        (bomb, "at most 64 MiB"),
    ],
)
def test_a_bad_model_is_named(tmp_path, make, saying):
    (tmp_path / "bad.npz").write_bytes(make())

    with pytest.raises(SetupError, match=saying):
        searcher_with(installed_games().newest("oregon"), tmp_path / "bad.npz")


def test_a_model_of_other_rules_is_refused():
    with pytest.raises(
        SetupError, match="a model of 'oregon', rules version 1, and not of 'climb'"
    ):
        searcher_with(Climb(), MODEL)


def train(plug_ins, folder, game, *flags):
    done = turnfold("train", game, *flags, "--processes", 1, "--json", cwd=folder, **plug_ins)
    return done.returncode, json.loads(done.stdout) if done.stdout else done.stderr


@pytest.mark.slow
def test_a_game_with_features_is_trained_on_afterstates(plug_ins, tmp_path):
    _, report = train(plug_ins, tmp_path, "together", "--minutes", 0.005)

    assert report["games"] > 0
    assert read_model(tmp_path / "together.training/latest.npz").description.features is None


@pytest.mark.slow
def test_a_model_that_does_not_win_is_not_kept(plug_ins, tmp_path):
    (tmp_path / "doors.npz").write_text("an earlier one")

    status, report = train(plug_ins, tmp_path, "doors", "--games", 200, "--against", " Random")

    assert (status, report["model"], report["games"]) == (1, None, 200)
    assert report["measures"][-1]["rival"] == "random"
    assert (tmp_path / "doors.npz").read_text() == "an earlier one"
    assert ElementTree.parse(tmp_path / report["plot"]).find(".//{*}polyline") is not None


@pytest.mark.slow
def test_a_stopped_run_goes_on_from_where_it_was(plug_ins, launch, tmp_path):
    flags = ["-o", tmp_path / "doors.npz", "--minutes", 0.2, "--processes", 1]
    running = launch("train", "doors", *flags, **plug_ins)
    until(lambda: "checkpoint" in running.output)

    running.process.send_signal(signal.SIGINT)

    assert running.process.wait(20) == 130
    before = json.loads((tmp_path / "doors.training/progress.json").read_text())
    after = train(plug_ins, tmp_path, "doors", "--games", 50)[1]
    assert after["games"] == before["games"] + 50 > 50
    assert after["measures"][0] == before["measures"][0]


@pytest.mark.slow
def test_a_run_is_not_resumed_with_other_options(plug_ins, tmp_path):
    train(plug_ins, tmp_path, "duel", "--games", 8)

    status, said = train(plug_ins, tmp_path, "duel", "--games", 8, "--options", "table=fencing")

    assert status == 1
    assert "--options was rounds=1,table=hands, and not rounds=1,table=fencing" in said


@pytest.mark.slow
def test_a_run_of_the_last_release_is_resumed(plug_ins, tmp_path):
    (folder := tmp_path / "connect-four.training").mkdir()
    shutil.copy(ROOT / "tests/promises/release-2/connect-four.npz", folder / "latest.npz")
    measure = {"method": "search", "seconds": 9, "think_ms": 4, "games": 8, "share": 0.5}
    progress = {"method": "search", "earlier_s": 9, "games": 70}
    progress["measures"] = [measure | {"interval": [0.2, 0.8]}]
    (folder / "progress.json").write_text(json.dumps(progress))

    _, report = train(plug_ins, tmp_path, "connect-four", "--minutes", 0.002)

    assert report["games"] > 70
    assert report["measures"][0]["interval"] == [0.2, 0.8]


@pytest.mark.slow
def test_a_worker_plays_with_the_model_that_it_is_given(server, launch, tmp_path):
    own = read_model(MODEL)
    replace(own, layers=[*own.layers[:2], 0 * own.layers[2]]).save(tmp_path / "even.npz")
    flags = ["--server", server.address, "--model", tmp_path / "even.npz"]
    launch("worker", *flags, TURNFOLD_WORKER_TOKEN=WORKER_TOKEN).ready()
    match = server.api.create(hints=True)

    rated = server.api.call("Analyze", match.tokens[0], match_id=match.id).moves
    other = turnfold("worker", *flags, "--games", "cinque-terre", TURNFOLD_WORKER_TOKEN="any")

    assert {move.chance_to_win for move in rated} == {0.5}
    assert "which this worker does not play" in other.stderr
