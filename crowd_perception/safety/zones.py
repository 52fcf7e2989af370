"""Zones and counting lines, from GeoJSON."""

import json
import re
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from shapely.geometry import shape

from crowd_perception.arrays import Floats
from crowd_perception.errors import SettingsError
from crowd_perception.geometry.earth import to_map
from crowd_perception.geometry.pose import CameraPose
from crowd_perception.io.tables import read_lines
from crowd_perception.safety.result import Level
from crowd_perception.settings import SafetySettings

MOST_FEATURES, MOST_POINTS, MOST_BYTES, WIDEST = 200, 10_000, 20_000_000, 20_000.0  # the last in metres or pixels
_UNITS = "degrees", "metres", "pixels"


@dataclass(frozen=True)
class Feature:
    name: str
    shape: Any
    """A shapely polygon, multipolygon or line."""
    units: str
    stated: Floats
    """(3,) persons/m² of each level; NaN where the file gives none."""

    def thresholds(self, usual: Floats) -> Floats:
        """Those that a zone leaves out give way to those that it states."""
        floor, ceiling = np.fmax.accumulate(self.stated), np.fmin.accumulate(self.stated[::-1])[::-1]
        return np.asarray(np.fmin(np.fmax(usual, floor), ceiling))

    @property
    def is_line(self) -> bool:
        return isinstance(self.shape, shapely.LineString)

    def on_map(self, pose: CameraPose | None) -> Any | None:
        """Its shape in metres, or None if that cannot be told."""
        if pose is None:
            return None
        if self.units == "metres":
            return self.shape
        if self.units == "pixels":
            samples = pose.sample_pixels(33, 19)
            below_horizon = shapely.multipoints(samples[np.isfinite(pose.to_ground(samples, 0)[:, 0])]).convex_hull
            part = shapely.transform(self.shape.intersection(below_horizon), lambda points: pose.to_ground(points, 0))
            whole = isinstance(part, shapely.LineString) if self.is_line else part.area > 0
            return part if whole and part.is_valid and not part.is_empty else None
        origin = pose.origin
        return origin and shapely.transform(self.shape, lambda points: to_map(points[:, ::-1], origin))


def thresholds_of(settings: SafetySettings) -> Floats:
    return np.array([getattr(settings, level.name.lower()) for level in Level])


def read_features(settings: SafetySettings) -> list[Feature]:
    if not settings.zones:
        return []
    path = Path(settings.zones).expanduser()
    if path.is_file() and path.stat().st_size > MOST_BYTES:
        raise SettingsError(f"{path}: larger than {MOST_BYTES // 10**6} MB")
    if "\ufffd" in (text := "\n".join(read_lines(path))):
        raise SettingsError(f"{path}: not UTF-8 text, which JSON must be; save it as that")
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise SettingsError(f"{path}: not JSON ({error})") from error
    entries = document.get("features", [document]) if isinstance(document, dict) else None
    if not isinstance(entries, list) or not 0 < len(entries) <= MOST_FEATURES:
        raise SettingsError(f"{path}: must be GeoJSON with 1 to {MOST_FEATURES} features")
    if "crs" in document and not any(name in str(document["crs"]) for name in ("CRS84", "4326")):
        raise SettingsError(f"{path}: its crs is not WGS84; export it as EPSG:4326")
    features: dict[str, Feature] = {}
    for number, entry in enumerate(entries, start=1):
        given = entry.get("properties") if isinstance(entry, dict) else None
        properties = (
            {key.strip().lower(): value for key, value in given.items() if value not in (None, "")}
            if isinstance(given, dict)
            else {}
        )
        name = " ".join(str(properties.get("name", f"feature {number}")).split())[:60].encode(errors="replace").decode()
        try:
            if name in features:
                raise ValueError("another feature has this name")
            units = str(properties.get("units", document.get("units", _UNITS[0]))).lower().replace("meters", "metres")
            features[name] = Feature(name, _shape(entry, units), units, _thresholds(properties))
        except (
            ValueError,
            TypeError,
            LookupError,
            AttributeError,
            OverflowError,
            shapely.errors.ShapelyError,
        ) as error:
            raise SettingsError(f"{path}: feature {number}, {name!r}: {error}") from error
    return list(features.values())


def _shape(entry: dict[str, Any], units: str) -> Any:
    if units not in _UNITS:
        raise ValueError(f"units must be one of {', '.join(_UNITS)}")
    if not isinstance(geometry := entry.get("geometry", entry), dict) or "coordinates" not in geometry:
        raise ValueError("has no geometry with coordinates")
    found = shapely.force_2d(shape(geometry))
    if found.geom_type == "MultiLineString" and len(found.geoms) == 1:  # as QGIS saves a line
        found = found.geoms[0]
    if found.geom_type not in ("Polygon", "MultiPolygon", "LineString"):
        raise ValueError(f"is a {found.geom_type}; a zone is a Polygon, and a counting line a LineString")
    points = shapely.get_coordinates(found)
    if not 0 < len(points) <= MOST_POINTS:
        raise ValueError(f"has no points, or more than {MOST_POINTS:,}")
    if not found.is_valid:
        raise ValueError(f"its outline is not valid: {shapely.is_valid_reason(found)}")
    if units == "degrees":
        if (np.abs(points) > [180, 90]).any():
            raise ValueError('is not in longitude, latitude order; for other units add "units": "pixels" or "metres"')
        points = to_map(points[:, ::-1], (points[0, 1], points[0, 0]))
    if np.ptp(points, axis=0).max() > WIDEST:
        raise ValueError(
            f"is over {WIDEST:,.0f} {'pixels' if units == 'pixels' else 'm'} across; are its units {units}?"
        )
    return found


def _thresholds(properties: dict[str, Any]) -> Floats:
    names = [level.name.lower() for level in Level]
    for key in properties.keys() - names:
        if (near := get_close_matches(key[:40], names, 1, 0.8)) and re.fullmatch(r"[\d.,]+", str(properties[key])):
            raise ValueError(f"has the property {key!r}; the threshold is named {near[0]}")
    stated = np.array([float(str(properties.get(name, "nan")).replace(",", ".")) for name in names])
    given = stated[~np.isnan(stated)]
    if not ((given >= 0.1) & (given <= 20)).all() or (np.diff(given) < 0).any():
        raise ValueError("caution, warning and critical must rise, from 0.1 to 20 persons/m²")
    return stated
