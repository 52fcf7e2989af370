import torch

from crowd_perception.training.soap import Soap


def test_it_solves_a_badly_conditioned_fit_sooner_than_adam():
    generator = torch.Generator().manual_seed(0)
    axes = torch.linalg.qr(torch.randn(12, 12, generator=generator))[0]
    inputs = torch.randn(200, 12, generator=generator) * torch.logspace(0, -2, 12) @ axes
    targets, losses = inputs @ torch.randn(12, 6, generator=generator), []
    for make in (lambda weight: Soap([{"params": [weight]}]), lambda weight: torch.optim.AdamW([weight])):
        weight = torch.zeros(12, 6, requires_grad=True)
        optimiser = make(weight)
        for step in range(600):
            optimiser.param_groups[0]["lr"] = 0.05 * (1 - step / 600)
            optimiser.zero_grad()
            (loss := (inputs @ weight - targets).square().mean()).backward()
            optimiser.step()
        losses.append(loss.item())
    assert losses[0] < losses[1] / 3
