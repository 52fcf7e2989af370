"""Weights files: safetensors, with the tensors of each network under its name, such as `density.`."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from pydantic import ValidationError
from safetensors import SafetensorError, safe_open

from crowd_perception.errors import WeightsError
from crowd_perception.yaml_model import YamlModel

if TYPE_CHECKING:
    from torch import nn

SHIPPED = Path(__file__).parent / "crowd.safetensors"
SHIPPED_FLOW, SHIPPED_FORECAST, SHIPPED_ONSETS = map(SHIPPED.with_stem, ("flow", "forecast", "onsets"))
METADATA = {"format": "crowd_perception", "format_version": "1"}

Network = TypeVar("Network", bound="nn.Module")
Shape = TypeVar("Shape", bound=YamlModel)


def networks_in(path: Path) -> set[str]:
    """The names of the networks in a weights file."""
    return {name.partition(".")[0] for name in _header(path)[1]}


def require(name: str, path: Path) -> None:
    if name not in networks_in(path):
        hint = "; train the association task on top of it" * (name in ("descriptor", "matcher"))
        raise WeightsError(f"{path}: holds no {name} network{hint}")


def architecture_in(path: Path, kind: type[Shape]) -> Shape:
    try:
        return kind.model_validate_json(_header(path)[0].get("architecture", "{}"))
    except ValidationError as error:
        raise WeightsError(f"{path}: its architecture needs a newer crowd_perception") from error


def _header(path: Path) -> tuple[dict[str, str], list[str]]:
    """The metadata, and the names of the tensors."""
    if not path.is_file():
        raise WeightsError(f"{path}: no such weights file")
    try:
        with safe_open(path, "numpy") as file:
            metadata, names = file.metadata() or {}, file.keys()
    except (OSError, SafetensorError) as error:
        raise WeightsError(f"{path}: damaged, or not a safetensors file ({error})") from error
    if metadata.get("format") != METADATA["format"]:
        raise WeightsError(f"{path}: these are not crowd_perception weights")
    if metadata.get("format_version") != METADATA["format_version"]:
        raise WeightsError(f"{path}: weights format {metadata.get('format_version')} needs a newer crowd_perception")
    return metadata, names


def load_network(network: Network, name: str, path: Path) -> Network:
    """Fill `network` from the tensors stored under `name`, and put it in evaluation mode."""
    require(name, path)
    prefix = f"{name}."
    with safe_open(path, "pt") as file:
        keys = file.keys()
        state = {key.removeprefix(prefix): file.get_tensor(key) for key in keys if key.startswith(prefix)}
    if not all(tensor.isfinite().all() for tensor in state.values()):
        raise WeightsError(f"{path}: the {name} network holds values that are not finite")
    try:
        network.load_state_dict(state)
    except RuntimeError as error:
        raise WeightsError(f"{path}: its {name} network has other layers than this release's") from error
    return network.eval()


def save_networks(networks: Mapping[str, "nn.Module"], architecture: YamlModel, path: Path) -> None:
    """Write networks to one file, which appears whole or not at all."""
    from safetensors.torch import save

    tensors = {
        f"{name}.{key}": tensor.detach().cpu().contiguous()
        for name, network in networks.items()
        for key, tensor in network.state_dict().items()
    }
    partial = path.with_suffix(".partial")
    partial.write_bytes(save(tensors, METADATA | {"architecture": architecture.model_dump_json()}))
    partial.replace(path)
