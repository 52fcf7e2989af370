"""Teach the descriptor head and the matcher who is who. The density network stays as it is."""

import numpy as np
import torch
from torch import Tensor, nn

from crowd_perception.association.graph import build_graph
from crowd_perception.association.network import Matcher
from crowd_perception.association.transport import sinkhorn
from crowd_perception.density.grid import DESCRIPTOR_STRIDE, cells_to_pixels
from crowd_perception.density.heads import descriptor_cells
from crowd_perception.density.network import DensityNetwork, DescriptorHead
from crowd_perception.settings import Settings
from crowd_perception.training.corpus import Corpus
from crowd_perception.training.loop import Task
from crowd_perception.training.match_labels import true_matches
from crowd_perception.training.pairs import Pair, PairMaker

LABEL_REACH = 1.5 * DESCRIPTOR_STRIDE  # offsets of under ρ = 2 cells
VALIDATION_PAIRS = 40


class AssociationTask(Task):
    def __init__(
        self, density: DensityNetwork, descriptor: DescriptorHead, matcher: Matcher, corpus: Corpus, crop: int
    ) -> None:
        super().__init__()
        self.density, self.descriptor, self.matcher = density.requires_grad_(False), descriptor, matcher
        self.corpus, self.crop, self.pairs, self.settings = corpus, crop, PairMaker(corpus, crop), Settings()

    def networks(self) -> dict[str, nn.Module]:
        return {"density": self.density, "descriptor": self.descriptor, "matcher": self.matcher}

    def forward(self, rng: np.random.Generator, count: int) -> Tensor:
        # Every parameter takes part even if no pair shows anybody, or the other processes would wait for it.
        loss = 0 * torch.stack([parameter.sum() for parameter in self.parameters() if parameter.requires_grad]).sum()
        for _ in range(count):
            source, clip = self.corpus.draw(rng)
            surprise = self._surprise(self.pairs.make(rng, source, clip.frames))
            loss = loss + surprise.sum() / (10 * (len(surprise) + 50) ** 0.5 * count)
        return loss

    def _surprise(self, pair: Pair) -> Tensor:
        """The terms of Eq. 18: minus the log of the probability given to each true match, outflow and inflow."""
        pictures = torch.from_numpy(np.stack([pair.earlier.picture, pair.later.picture])).to(self.device)
        density, features = self.density.eval()(pictures)
        threshold = self.settings.density.descriptor_threshold
        (cells, persons), (later_cells, later_persons) = (descriptor_cells(d, threshold) for d in density.cpu().numpy())
        if not len(cells) or not len(later_cells):
            return torch.zeros(0, device=self.device)
        maps = self.descriptor(features)
        vectors = torch.cat([maps[side, :, at[:, 1], at[:, 0]].T for side, at in enumerate((cells, later_cells))])

        positions = cells_to_pixels(cells, DESCRIPTOR_STRIDE), cells_to_pixels(later_cells, DESCRIPTOR_STRIDE)
        settings, width = self.settings.association, len(later_cells)
        graph = build_graph(
            positions,
            (persons, later_persons),
            motion=pair.motion,
            size=(self.crop, self.crop),
            neighbours=settings.neighbours,
            device=self.device,
        )
        plan = sinkhorn(
            *self.matcher(vectors, graph),
            rows=graph.earlier,
            columns=graph.later,
            shape=(len(cells), width),
            iterations=settings.sinkhorn_iterations,
        )
        matches, outflow, inflow = true_matches(pair, positions, LABEL_REACH)
        candidates = (graph.earlier * width + graph.later).cpu().numpy()
        true = np.flatnonzero(np.isin(candidates, matches @ [width, 1]))
        return -torch.log(torch.cat([plan.matches[true], plan.outflow[outflow], plan.inflow[inflow]]) + 1e-8)

    def validate(self) -> dict[str, float]:
        """The loss a label, on fixed pairs from each source's held-out clips."""
        scores = {}
        for source, clips in zip(self.corpus.sources, self.corpus.validation, strict=True):
            if clips:
                rng = np.random.default_rng(0)
                chosen = rng.integers(len(clips), size=VALIDATION_PAIRS)
                pairs = (self.pairs.make(rng, source, clips[index].frames) for index in chosen)
                scores[f"loss {source.path}"] = float(torch.cat([self._surprise(pair) for pair in pairs]).mean())
        return scores
