"""The one exception that bad input raises."""


class InputError(ValueError):
    """The input is at fault. The message names the cause and, where it can, what to write instead.

    >>> from attnproof.spec import Vec
    >>> Vec.of([])
    Traceback (most recent call last):
    attnproof.spec.errors.InputError: a vector needs at least one entry
    """
