"""Errors whose message is written for the user: it names the file and the cause."""


class FaceorgError(Exception):
    """Something that the user can put right. Commands and the window show the message alone."""


class InputError(FaceorgError, ValueError):
    """A file or an argument that cannot be used."""


class Cancelled(FaceorgError):
    """Raised by a progress callback to stop a long job. Finished work is kept."""
