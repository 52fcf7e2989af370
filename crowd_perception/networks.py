"""All the networks of a weights file."""

from pathlib import Path

from torch import nn

from crowd_perception.architecture import Architecture
from crowd_perception.association.network import Matcher
from crowd_perception.density.network import DensityNetwork, DescriptorHead, LookNetwork, SizeHead
from crowd_perception.density.resnet import ResNetDescriptors
from crowd_perception.weights import architecture_in, load_network, networks_in


class Networks(nn.Module):
    """Untrained until `load` fills them. Each is stored under the name of its attribute."""

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.architecture = architecture
        self.density, self.size, self.look = DensityNetwork(), SizeHead(), LookNetwork()
        descriptor = ResNetDescriptors if architecture.descriptors == "resnet50" else DescriptorHead
        self.descriptor = descriptor(architecture.width)
        self.matcher = Matcher(architecture)

    def load(self, path: Path) -> set[str]:
        """Fill the networks that the file holds in this architecture, and return their names."""
        load_network(self.density, "density", path)
        names = networks_in(path) & dict(self.named_children()).keys()
        if architecture_in(path, Architecture) != self.architecture:
            names -= {"descriptor", "matcher"}
        for name in names - {"density"}:
            load_network(self.get_submodule(name), name, path)
        return names
