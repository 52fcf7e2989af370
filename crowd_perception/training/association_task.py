"""Teach the descriptors, the matcher and the looks who is who. The density network stays as it is."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from crowd_perception.association.graph import build_graph
from crowd_perception.association.transport import Matching
from crowd_perception.density.grid import DESCRIPTOR_STRIDE, cells_to_pixels
from crowd_perception.density.heads import descriptor_cells, sizes_at
from crowd_perception.density.looks import patches
from crowd_perception.density.network import Features
from crowd_perception.geometry.homography import inside
from crowd_perception.networks import Networks
from crowd_perception.settings import Settings
from crowd_perception.training.corpus import Corpus
from crowd_perception.training.loop import Task
from crowd_perception.training.match_labels import true_matches
from crowd_perception.training.pairs import Pair, PairMaker

LABEL_REACH = 1.5 * DESCRIPTOR_STRIDE  # offsets of under ρ = 2 cells
VALIDATION_PAIRS = 40
LOOK_TEMPERATURE = 0.1
MOST_LOOKS = 48  # of a pair; more would let packed crowds drown out the rest


class AssociationTask(Task):
    def __init__(self, networks: Networks, corpus: Corpus, crop: int, settings: Settings, *, sized: bool) -> None:
        """`sized` says whether the size head is trained. Looks need it."""
        super().__init__(networks.architecture)
        self.density, self.descriptor, self.matcher = networks.density, networks.descriptor, networks.matcher
        self.density.requires_grad_(False)
        if sized:
            self.size, self.look = networks.size.requires_grad_(False), networks.look
        self.corpus, self.crop, self.pairs, self.settings = corpus, crop, PairMaker(corpus, crop, settings), settings
        self.sized = sized

    def networks(self) -> dict[str, nn.Module]:
        return dict(self.named_children())

    def forward(self, rng: np.random.Generator, count: int) -> Tensor:
        # Every parameter takes part even if no pair shows anybody, or the other processes would wait for it.
        loss = 0 * torch.stack([parameter.sum() for parameter in self.parameters() if parameter.requires_grad]).sum()
        for _ in range(count):
            source, clip = self.corpus.draw(rng)
            for surprise in self._surprises(rng, self.pairs.make(rng, source, clip.frames)):
                loss = loss + surprise.sum() / (10 * (len(surprise) + 50) ** 0.5 * count)
        return loss

    def _surprises(self, rng: np.random.Generator, pair: Pair) -> tuple[Tensor, Tensor]:
        """Of the matcher, and of the looks."""
        pictures = torch.from_numpy(np.stack([pair.earlier.picture, pair.later.picture])).to(self.device)
        density, features = self.density.eval()(pictures)
        return self._match_surprise(pair, density, features), self._look_surprise(rng, pair, features)

    def _match_surprise(self, pair: Pair, density: Tensor, features: Features) -> Tensor:
        """The terms of Eq. 18: minus the log of the probability given to each true match, outflow and inflow."""
        threshold = self.settings.density.descriptor_threshold
        (cells, persons), (later_cells, later_persons) = (descriptor_cells(d, threshold) for d in density.cpu().numpy())
        if not len(cells) or not len(later_cells):
            return torch.zeros(0, device=self.device)
        maps = self.descriptor(features)
        vectors = [maps[side, :, at[:, 1], at[:, 0]].T for side, at in enumerate((cells, later_cells))]

        positions = cells_to_pixels(cells, DESCRIPTOR_STRIDE), cells_to_pixels(later_cells, DESCRIPTOR_STRIDE)
        graph = build_graph(
            positions,
            (persons, later_persons),
            motion=pair.motion,
            size=(self.crop, self.crop),
            neighbours=self.settings.association.neighbours,
            all_pairs=self.matcher.dense,
        )
        matching = Matching(self.matcher, self.settings.association.sinkhorn_iterations)
        plan = matching(*vectors, *(torch.from_numpy(field).to(self.device) for field in graph))
        matches, outflow, inflow = true_matches(pair, positions, LABEL_REACH)
        candidates = graph.earlier * len(later_cells) + graph.later
        true = np.flatnonzero(np.isin(candidates, matches @ [len(later_cells), 1]))
        return -torch.log(torch.cat([plan.matches[true], plan.outflow[outflow], plan.inflow[inflow]]) + 1e-8)

    def _look_surprise(self, rng: np.random.Generator, pair: Pair, features: Features) -> Tensor:
        """Minus the log of the probability that each person is picked out of the other view by their look."""
        views = pair.earlier, pair.later
        before, after = (view.ids[inside(view.heads, (self.crop, self.crop))] for view in views)
        shared = np.intersect1d(before, after)
        if not self.sized or len(shared) < 2:
            return torch.zeros(0, device=self.device)
        shared, looks = rng.permutation(shared)[:MOST_LOOKS], []
        for view, log_sizes in zip(views, self.size(features).cpu().numpy(), strict=True):
            heads = view.heads[np.intersect1d(shared, view.ids, return_indices=True)[2]]
            sizes = sizes_at(log_sizes, heads) * np.exp(rng.normal(0, 0.05, len(heads)))
            found = heads + rng.normal(0, 0.02, heads.shape) * sizes[:, None]  # as a peak misses its head
            looks.append(self.look(torch.from_numpy(patches(view.picture, found, sizes)).to(self.device)))
        likeness = looks[0] @ looks[1].T / LOOK_TEMPERATURE
        return -torch.cat([functional.log_softmax(likeness, axis).diagonal() for axis in (0, 1)])

    def validate(self) -> dict[str, float]:
        """The losses a label, on fixed pairs from each source's held-out clips."""
        scores = {}
        for source, clips in zip(self.corpus.sources, self.corpus.validation, strict=True):
            if clips:
                rng = np.random.default_rng(0)
                chosen = rng.integers(len(clips), size=VALIDATION_PAIRS)
                found = [self._surprises(rng, self.pairs.make(rng, source, clips[index].frames)) for index in chosen]
                for name, parts in zip(("loss", "look loss"), zip(*found, strict=True), strict=True):
                    if len(surprises := torch.cat(parts)):
                        scores[f"{name} {source.path}"] = float(surprises.mean())
        return scores
