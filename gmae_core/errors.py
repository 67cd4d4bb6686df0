"""Errors that a user can act on. Their text says what is wrong, where, and what to do."""


class GmaeError(Exception):
    """Shown to users as a message, without a traceback."""


class InputError(GmaeError):
    """An image, video, bag, data set or setting cannot be used."""


class ModelError(GmaeError):
    """A model is missing, corrupt or of the wrong kind."""


class DeviceError(GmaeError):
    """The requested compute device cannot run the model."""
