"""Start the backbones from ImageNet weights."""

import re

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from scipy.linalg import qr
from torch import Tensor

from crowd_perception.density.network import PIXEL_MEAN, PIXEL_SCALE, STEM_CHANNELS, Conv, DensityNetwork
from crowd_perception.density.resnet import ResNetDescriptors

RESNET = "timm/resnet50.a1_in1k"
MODEL = "timm/mobilenetv4_conv_small.e2400_r224_in1k"
# Batch normalisation cancels the scale of a kernel, so enlarging it only slows its learning. Without
# this, the rate that suits the new layers wipes out what ImageNet taught.
KERNEL_GAIN = 4.0


def start_from_imagenet(network: DensityNetwork, pictures: Tensor) -> None:
    """Load the backbone, using (B, H, W, 3) sample `pictures` to choose the stem channels to keep."""
    state = {_our_name(key): tensor for key, tensor in _published(MODEL).items()}
    state["stem.conv.weight"] = state["stem.conv.weight"].flip(1)  # RGB to BGR
    _narrow_stem(state, pictures)
    state = {key: KERNEL_GAIN * tensor if tensor.ndim == 4 else tensor for key, tensor in state.items()}
    ours = network.state_dict()
    network.load_state_dict({key: state[key] if key.startswith(("stem", "blocks")) else ours[key] for key in ours})


def start_resnet_from_imagenet(network: ResNetDescriptors) -> None:
    state = {}
    for key, tensor in _published(RESNET).items():
        name = re.sub(r"(conv|bn)(\d)", r"conv\2.\1", key)
        state[name.replace("downsample.0", "downsample.conv").replace("downsample.1", "downsample.bn")] = tensor
    state["conv1.conv.weight"] = state["conv1.conv.weight"].flip(1)  # RGB to BGR
    network.backbone.load_state_dict({key: tensor for key, tensor in state.items() if not key.startswith("fc.")})


def _published(model: str) -> dict[str, Tensor]:
    return load_file(hf_hub_download(model, "model.safetensors", user_agent="crowd_perception"))


def _our_name(key: str) -> str:
    if key.startswith("bn1."):
        key = f"stem.{key}"
    return key.replace("conv_stem", "stem.conv").replace("bn1", "bn")


@torch.no_grad()
def _narrow_stem(state: dict[str, Tensor], pictures: Tensor) -> None:
    """Keep the channels that best explain the rest, and refit the next layer to them by least squares."""
    names = [key for key in state if key.startswith("stem.")]
    wide = Conv(3, 32, 3, stride=2).eval()
    wide.load_state_dict({key.removeprefix("stem."): state[key] for key in names})
    outputs = wide((pictures.permute(0, 3, 1, 2).float() - PIXEL_MEAN) / PIXEL_SCALE)
    outputs = outputs[..., ::3, ::3].permute(0, 2, 3, 1).reshape(-1, 32).double()
    outputs = outputs - outputs.mean(0)  # the next batch normalisation absorbs the means

    following = state["blocks.0.0.conv.weight"]
    influence = following.square().sum((0, 2, 3)).sqrt()
    kept = torch.from_numpy(qr((outputs * influence).numpy(), mode="r", pivoting=True)[1][:STEM_CHANNELS]).long()
    rebuild = torch.linalg.lstsq(outputs[:, kept], outputs).solution.float()
    state["blocks.0.0.conv.weight"] = torch.einsum("ochw,kc->okhw", following, rebuild)
    state.update({key: state[key][kept] for key in names if state[key].ndim})
