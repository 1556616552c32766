from examples.high_card import HighCard
from turnfold_cli.table.renderer import Renderer
from turnfold_engine.views.game_info import game_info


def test_a_plug_ins_effects_are_told_as_it_wrote_them():
    effects = ["a king is set aside", "a maid is set aside", "a king is set aside"]

    assert Renderer(game_info(HighCard())).shortened(effects) == effects
