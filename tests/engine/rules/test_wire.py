"""The Writer gives the bytes that protobuf's generated code does."""

import pytest
from google.protobuf import any_pb2, struct_pb2
from hypothesis import given
from hypothesis import strategies as st

from turnfold.v1.match_pb2 import Clock, MatchStatus, MatchView
from turnfold_engine.rules.wire import Writer, layout_of
from turnfold_engine.views.any_encoding import encoded_any

uint32 = st.integers(0, 2**32 - 1)
sint32 = st.integers(-(2**31), 2**31 - 1)

# One of each sort that a MatchView has, in the order of their numbers.
views = st.tuples(
    st.tuples(st.just("game"), st.text() | st.text(min_size=120, max_size=140)),
    st.tuples(st.just("seq"), uint32),
    st.tuples(st.just("status"), st.sampled_from(MatchStatus.values())),
    st.tuples(st.just("to_move"), st.none() | uint32),
    st.tuples(st.just("legal_moves"), st.lists(st.text())),
    st.tuples(st.just("scores"), st.lists(sint32)),
    st.tuples(st.just("winners"), st.lists(uint32)),
    st.tuples(st.just("options"), st.dictionaries(st.text(), st.text(), max_size=1)),
    st.tuples(st.just("private"), st.booleans()),
    st.tuples(st.just("clock"), st.none() | st.builds(Clock, turn_s=uint32)),
    st.tuples(st.just("deadline_ms"), st.integers(0, 2**63 - 1)),
).map(dict)

# Short keys from few letters, so that one often begins another.
keys = st.text("abé\U0001f3b2", max_size=3)
values = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**70), 2**70) | st.floats() | st.text(),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(keys, inner),
    max_leaves=10,
)


def written(fields):
    view = Writer(layout_of(MatchView))
    for name, value in fields.items():
        if isinstance(value, list):
            view.extend(name, value)
        elif isinstance(value, dict):
            for key, choice in value.items():
                view.put_entry(name, key, choice)
        else:
            view.put(name, value.SerializeToString() if isinstance(value, Clock) else value)
    return view.encoded()


def packed_by_protobuf(data):
    struct, packed = struct_pb2.Struct(), any_pb2.Any()
    struct.update(data)
    packed.Pack(struct, deterministic=True)
    return packed.SerializeToString()


@given(fields=views)
def test_a_message_has_the_generated_bytes(fields):
    assert written(fields) == MatchView(**fields).SerializeToString()


@given(data=st.dictionaries(keys, values))
def test_a_dict_has_the_bytes_of_a_deterministic_struct(data):
    assert encoded_any(data) == packed_by_protobuf(data)


def test_a_dict_may_hold_a_struct_or_a_list_value():
    inner = struct_pb2.Struct()
    inner.update({"cards": [1, "two"], "card": None})
    data = {"struct": inner, "list": inner["cards"]}

    assert encoded_any(data) == packed_by_protobuf(data)


def test_a_dict_may_hold_only_what_json_can():
    with pytest.raises(ValueError, match="cannot hold a set"):
        encoded_any({"cards": {1, 2}})


@pytest.mark.parametrize(
    "fields", [{"seq": -1}, {"seq": 2**32}, {"scores": [2**31]}, {"scores": [-(2**31) - 1]}]
)
def test_a_number_that_does_not_fit_is_rejected(fields):
    with pytest.raises(ValueError, match="out of range"):
        written(fields)
