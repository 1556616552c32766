"""The output of bench/fit_oregon.py."""

from typing import Final

# In hundredths of a point.
POLICY_WEIGHTS: Final = {
    "joker": 507,
    "extra_turn": 819,
    "extra_turn_threshold": 243,
    "farmer": 330,
    "group": 0,
    "pair": 286,
    "beside_full_group": 9,
    "own_neighbour": -73,
    "room": 29,
    "mountain": 41,
    "railway": -26,
    "block": 125,
    "gift": -145,
    "opening": -2,
    "follow_up": -34,
    "building_pay": 49,
    "card_spent": -24,
    "church": -362,
    "token_building": 142,
    "site_for_card": 52,
}

# In thousandths of a point, for each stage.
VALUE_WEIGHTS: Final = {
    "score": [1002, 997, 1027, 972],
    "farmers_left": [-35, -332, -248, -895],
    "joker": [394, 2827, 3745, 3762],
    "extra_turn": [1000, 2813, 3649, 2721],
    "yet_to_play": [5578, 5629, 5305, 5498],
    "in_turn": [-2204, -1974, -1514, -389],
    "best_placement": [616, 867, 741, 524],
    "best_placement_in_turn": [354, 120, 38, 9],
    "second_placement": [-39, 127, 323, 373],
    "joker_adds": [749, 465, 378, 57],
    "best_farmer": [-48, 84, 78, -170],
    "all_farmers": [-8, 10, 31, 11],
    "all_farmers_in_turn": [2, 13, 16, 11],
    "best_building_held": [30, 279, 418, -29],
    "all_buildings": [-3, 27, 116, -34],
    "pay_of_building_held": [83, 35, -124, 166],
    "group_spaces": [30, 150, 391, 615],
    "pair_spaces": [8, 82, 213, 904],
    "crowding": [-31, 113, 212, 1184],
    "symbols_held": [161, -62, -115, -8],
    "building_cards": [-6, -1317, -2153, -3453],
    "farmers_behind": [149, 431, 157, 464],
}

# The square of the lead that multiplies the odds by e.
SPREAD_AT_END: Final = 1.0
SPREAD_PER_PLACEMENT: Final = 7.0
