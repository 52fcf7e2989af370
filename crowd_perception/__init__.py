"""Count and track people from a moving drone."""

from importlib import import_module
from pkgutil import extend_path
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"
__all__ = ["CrowdPerceptionError", "DensityStage", "Frame", "Pipeline", "Settings", "analyze", "open_footage"]

# colcon generates `crowd_perception.msg` in another folder, which a source tree would otherwise hide.
__path__ = extend_path(__path__, __name__)

if TYPE_CHECKING:
    from crowd_perception.analysis import analyze
    from crowd_perception.density.stage import DensityStage
    from crowd_perception.errors import CrowdPerceptionError
    from crowd_perception.frame import Frame
    from crowd_perception.io.recordings import open_footage
    from crowd_perception.pipeline import Pipeline
    from crowd_perception.settings import Settings

# Imported on first use, so that programs that only want the messages never load torch.
_MODULES = {
    "CrowdPerceptionError": "errors",
    "DensityStage": "density.stage",
    "Frame": "frame",
    "Pipeline": "pipeline",
    "Settings": "settings",
    "analyze": "analysis",
    "open_footage": "io.recordings",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
