"""A crowd that walks up to a gate too narrow for it. The gate is at the origin, and people come from the west."""

import numpy as np
import shapely

from crowd_perception.arrays import Floats
from crowd_perception.simulation.crowd import sampled

_TIME_STEP, _SAMPLE_STEPS = 0.04, 5
_APPROACH, _BEYOND = 40.0, 14.0  # m
_SPACING = 0.5


def jam(rng: np.random.Generator, times: Floats) -> Floats:
    """(times, people, 2) positions, NaN once a person has left. The walls, the crowd and its urge are random."""
    import jupedsim

    side, gate, funnel = rng.uniform(2, 5), rng.uniform(0.7, 1.8), rng.choice([0.0, rng.uniform(0, 3)])
    wall = [(-_APPROACH, side), (-funnel, side), (0, gate / 2), (1, gate / 2), (1, 3), (_BEYOND, 3)]
    ground = shapely.Polygon(wall + [(x, -y) for x, y in reversed(wall)])
    model = jupedsim.CollisionFreeSpeedModel(strength_neighbor_repulsion=rng.uniform(2.5, 6))
    simulation = jupedsim.Simulation(model=model, geometry=ground, dt=_TIME_STEP)
    way_out = simulation.add_exit_stage(shapely.box(_BEYOND - 1, -3, _BEYOND, 3))
    journey = simulation.add_journey(jupedsim.JourneyDescription([way_out]))

    axes = np.arange(0.5 - _APPROACH, -rng.uniform(9, 14), _SPACING), np.arange(0.4 - side, side - 0.35, _SPACING)
    starts = np.dstack(np.meshgrid(*axes)).reshape(-1, 2)
    waves = 1 + 0.4 * np.sin(starts[:, 0] * rng.uniform(0.2, 0.6) + rng.uniform(0, 2 * np.pi))
    starts = starts[rng.random(len(starts)) < rng.uniform(0.6, 1.3) * waves * _SPACING**2]
    speed, build = rng.uniform(1.0, 1.4), {"radius": rng.uniform(0.15, 0.19), "time_gap": rng.uniform(0.5, 1.0)}
    columns: dict[int, int] = {}
    for start in starts + rng.uniform(-0.04, 0.04, starts.shape):
        agent = jupedsim.CollisionFreeSpeedModelAgentParameters(
            journey_id=journey,
            stage_id=way_out,
            position=tuple(start),
            desired_speed=speed * rng.uniform(0.8, 1.2),
            **build,
        )
        columns[simulation.add_agent(agent)] = len(columns)

    path = np.full((int(times[-1] / (_SAMPLE_STEPS * _TIME_STEP)) + 3, len(columns), 2), np.nan)
    for sample in path:
        for person in simulation.agents():
            sample[columns[person.id]] = person.position
        simulation.iterate(_SAMPLE_STEPS)
    return sampled(path, times / (_SAMPLE_STEPS * _TIME_STEP))
