"""Citewell: what happens when someone asks."""

from typing import TYPE_CHECKING

__all__ = ["Client"]

if TYPE_CHECKING:
    from citewell.client import Client
else:

    def __getattr__(name: str) -> type:
        """The client brings gRPC with it, which `citewell --help` must not wait for."""
        if name != "Client":
            raise AttributeError(f"module 'citewell' has no attribute {name!r}")
        from citewell.client import Client

        return Client
