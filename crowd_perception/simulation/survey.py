"""A survey: out along a standing crowd, and back after some have left and others have arrived."""

import numpy as np
from pydantic import Field

from crowd_perception.arrays import Floats
from crowd_perception.simulation.crowd import HALF_LENGTH, standing_places, swaying
from crowd_perception.yaml_model import YamlModel

TURN_TIME = 6.0  # s


class Survey(YamlModel):
    turnover: float = Field(0.3, ge=0, le=1, description="Share who leave between the passes; as many arrive")
    lane_offset: float = Field(0.0, ge=-30, le=30, description="How far north of the first pass the second is, m")
    turns_round: bool = Field(False, description="Whether the camera faces the other way on the second pass")

    def stand(self, rng: np.random.Generator, *, people: int, times: Floats) -> Floats:
        """(times, people and newcomers, 2) positions, NaN while a person is not there."""
        changed = round(self.turnover * people)
        places = rng.permutation(standing_places(rng, people + changed))
        paths = swaying(rng, places, times)
        second = times > times[-1] / 2
        paths[second, :changed] = paths[~second, people:] = np.nan
        return paths

    def aim(self, times: Floats, *, speed: float) -> Floats:
        """(times, 3) east and north of the point that the camera looks at, and its heading.

        The turn is half way through, and begins where the first pass has got to by then.
        """
        leg = max((times[-1] - TURN_TIME) / 2, 0)
        moments = [0, leg, leg + TURN_TIME, 2 * leg + TURN_TIME]
        east = np.array([0, 1, 1, 0]) * speed * leg - HALF_LENGTH
        later = np.array([-1, -1, 1, 1]) / 2
        course = east, self.lane_offset * later, np.pi * self.turns_round * (later + 0.5)
        return np.column_stack([np.interp(times, moments, values) for values in course])
