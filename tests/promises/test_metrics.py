import pytest

from tests.promises.metrics import metric_series
from tests.promises.releases import every_release, read_json


@pytest.mark.slow
@every_release
def test_each_released_series_keeps_its_name_type_and_labels(release, tmp_path):
    released = set(read_json(release / "metrics.json"))

    assert released
    assert released - set(metric_series(tmp_path / "data")) == set()
