"""The errors that users can cause. Each message is one line that names the cause."""


class CrowdPerceptionError(Exception):
    """Base of every error that this package raises on purpose."""


class InputError(CrowdPerceptionError):
    """A picture, video, message or label file cannot be used."""


class OutputError(CrowdPerceptionError):
    """Results cannot be written, or would replace earlier ones."""


class SettingsError(CrowdPerceptionError):
    """A setting or a training recipe is not valid."""


class WeightsError(CrowdPerceptionError):
    """A weights file is missing, damaged or of the wrong kind."""
