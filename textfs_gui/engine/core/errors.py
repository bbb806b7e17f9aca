"""The two ways in which engine work ends early."""


class TextFSError(Exception):
    """Something the user can put right. The message is one plain line naming the cause and the remedy."""


class Stopped(Exception):
    """The user pressed Stop."""
