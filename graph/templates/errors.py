"""The two ways in which a template fails."""


class TemplateError(Exception):
    """The template is wrong whatever the data. Raised while compiling."""


class FillError(Exception):
    """The template cannot be filled with this data."""


class MissingKey(FillError):
    """A value lacks the key that is read from it."""


class KeyOfNull(MissingKey):
    """That value is null."""
