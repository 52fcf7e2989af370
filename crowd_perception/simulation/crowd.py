"""Where simulated people walk, from JuPedSim. Metres, x east and y north, around the origin."""

from enum import Enum

import numpy as np
import shapely
from scipy.spatial import KDTree
from scipy.stats import qmc

from crowd_perception.arrays import Floats

HALF_LENGTH, HALF_WIDTH = 30.0, 16.0
PACKED_SIDE = 14.0
_SWAY = 0.02
_SPACING = 0.55  # between the places where people may start
_TIME_STEP = 0.05
_WARM_UP = 3.0  # seconds, in which people leave their starting grid


class Scenario(str, Enum):
    PLAZA = "plaza"
    """Some stand, the others stroll in all directions."""
    CROSSING = "crossing"
    """Two streams cross at right angles."""
    STREAM = "stream"
    """Everybody walks east."""


def walk(rng: np.random.Generator, scenario: Scenario, *, people: int, times: Floats) -> Floats:
    """(times, people, 2) positions."""
    import jupedsim  # people who stand need none

    starts = standing_places(rng, people)
    speeds = rng.normal(1.2, 0.2, people).clip(0.5, 1.8)
    if scenario is Scenario.PLAZA:
        bearings = rng.uniform(0, 2 * np.pi, people)
        speeds *= rng.random(people) > 0.4
    else:
        bearings = rng.normal(0, 0.08, people)
        if scenario is Scenario.CROSSING:
            bearings += np.pi / 2 * rng.integers(2, size=people)

    reach = 2.0 * (times[-1] + _WARM_UP)
    targets = starts + reach * np.column_stack([np.cos(bearings), np.sin(bearings)])
    edge = HALF_LENGTH + reach + 1
    simulation = jupedsim.Simulation(
        model=jupedsim.CollisionFreeSpeedModel(), geometry=shapely.box(-edge, -edge, edge, edge), dt=_TIME_STEP
    )
    stage = simulation.add_direct_steering_stage()
    journey = simulation.add_journey(jupedsim.JourneyDescription([stage]))
    for start, speed, target in zip(starts, speeds, targets, strict=True):
        agent = jupedsim.CollisionFreeSpeedModelAgentParameters(
            journey_id=journey, stage_id=stage, position=tuple(start), desired_speed=speed, radius=0.18, time_gap=0.6
        )
        simulation.agent(simulation.add_agent(agent)).target = tuple(target)

    simulation.iterate(round(_WARM_UP / _TIME_STEP))
    samples = []
    for _ in range(int(times[-1] / (2 * _TIME_STEP)) + 2):
        samples.append([agent.position for agent in simulation.agents()])
        simulation.iterate(2)
    return sampled(np.array(samples).reshape(len(samples), people, 2), times / (2 * _TIME_STEP))


def sampled(path: Floats, steps: Floats) -> Floats:
    """(samples, people, 2) positions at fractional steps."""
    index, share = np.divmod(steps, 1)
    before, after = path[index.astype(int)], path[index.astype(int) + 1]
    return np.asarray(before + share[:, None, None] * (after - before))


def pack(rng: np.random.Generator, density: float, times: Floats) -> Floats:
    """(times, people, 2) positions of people who fill a square of side PACKED_SIDE at `density` a m², and sway."""
    places = qmc.Halton(2, seed=rng).random(round(density * PACKED_SIDE**2)) * PACKED_SIDE
    for _ in range(12):  # nobody stands inside their neighbour
        distances, nearest = KDTree(places).query(places, [2])
        crowding = (min(0.85 / density**0.5, 0.55) / distances - 1).clip(0)
        places = (places + 0.5 * crowding * (places - places[nearest[:, 0]])).clip(0, PACKED_SIDE)
    return swaying(rng, places - PACKED_SIDE / 2, times)


def swaying(rng: np.random.Generator, places: Floats, times: Floats) -> Floats:
    return np.asarray(places + _SWAY * np.sin(times[:, None, None] + rng.uniform(0, 2 * np.pi, places.shape)))


def standing_places(rng: np.random.Generator, people: int) -> Floats:
    """Free places, chosen so that people stand in loose clusters."""
    axes = (np.arange(-half, half, _SPACING) for half in (HALF_LENGTH, HALF_WIDTH))
    places = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)
    waves = np.sin(places @ rng.normal(0, 0.5, (2, 5)) + rng.uniform(0, 2 * np.pi, 5))
    appeal = np.exp(0.6 * waves.sum(axis=1))
    chosen = rng.choice(len(places), people, replace=False, p=appeal / appeal.sum())
    return np.asarray(places[chosen] + rng.uniform(-0.07, 0.07, (people, 2)))
