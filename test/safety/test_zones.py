import json

import numpy as np
import pytest
from builders import put
from hypothesis import given
from hypothesis import strategies as st
from overhead import box, feature

from crowd_perception.errors import CrowdPerceptionError
from crowd_perception.safety.zones import read_features
from crowd_perception.settings import SafetySettings

SQUARE = box(11, 48, 11.001, 48.001)


def read(folder, document):
    return read_features(SafetySettings(zones=str(put(folder / "z.json", "\ufeff" + json.dumps(document)))))


def test_geojson_as_map_programs_save_it(tmp_path):
    zone = {
        "properties": {"Name": " Main  gate ", "WARNING": "2,5", "critical": None},
        "geometry": {"type": "MultiPolygon", "coordinates": [[[[*point, 500] for point in SQUARE]]]},
    }
    line = {"properties": None, "geometry": {"type": "MultiLineString", "coordinates": [SQUARE[:2]]}}
    first, second = read(
        tmp_path, {"crs": {"properties": {"name": "urn:ogc:def:crs:OGC:1.3:CRS84"}}, "features": [zone, line]}
    )
    assert (first.name, first.thresholds(np.array([2, 3.5, 5])).tolist(), second.name, second.is_line) == (
        "Main gate",
        [2, 2.5, 5],
        "feature 2",
        True,
    )
    assert (
        len(read(tmp_path, feature("alone", SQUARE))) == len(read(tmp_path, feature("bare", SQUARE)["geometry"])) == 1
    )


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (feature("B", [SQUARE[i] for i in (0, 2, 1, 3, 0)]), "Self-intersection"),
        (feature("B", box(100, 100, 700, 400)), "longitude, latitude order"),
        (feature("B", box(10, 10, 70, 40)), "are its units degrees"),
        (feature("B", SQUARE, units="feet"), "units must be"),
        (feature("B", SQUARE, caution=4, warning=3), "must rise"),
        (feature("B", SQUARE, caution="high"), "'high'"),
        (feature("B", SQUARE, critcal=3), "the threshold is named critical"),
        (feature("B", SQUARE) | {"geometry": None}, "no geometry"),
        (feature("B", SQUARE) | {"geometry": {"type": "Point", "coordinates": [11, 48]}}, "is a Point"),
        (feature("A", SQUARE), "another feature has this name"),
    ],
)
def test_an_invalid_feature_is_named(tmp_path, bad, cause):
    with pytest.raises(CrowdPerceptionError, match=f"feature 2, '[AB]': .*{cause}"):
        read(tmp_path, {"features": [feature("A", SQUARE), bad]})


WORDS = st.sampled_from(["type", "features", "geometry", "coordinates", "properties", "name", "Polygon", "LineString"])
JSON = st.recursive(
    st.none() | st.floats(-200, 200) | WORDS,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(WORDS, inner),
    max_leaves=20,
)


@given(JSON, st.sampled_from(["Polygon", "LineString", "MultiPolygon", None]))
def test_any_json_gives_zones_or_one_line(tmp_path_factory, value, kind):
    try:
        features = read(tmp_path_factory.getbasetemp(), {"type": kind, "coordinates": value} if kind else value)
    except CrowdPerceptionError as error:
        assert "\n" not in str(error)
    else:
        assert all(one.shape.is_valid for one in features)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_name_is_never_garbled(tmp_path, encoding):
    (tmp_path / "z.json").write_text(json.dumps(feature("Bühne", SQUARE), ensure_ascii=False), encoding)
    with pytest.raises(CrowdPerceptionError, match="not UTF-8"):
        read_features(SafetySettings(zones=str(tmp_path / "z.json")))
