"""The one exception that the tools show to a user."""


class CatalogueError(Exception):
    """Bad input. The message says where and what, and is printed without a traceback."""
