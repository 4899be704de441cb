"""The installed verifier, for a detector that wants it."""

import logging
from typing import TYPE_CHECKING

from ..errors import InputError
from . import store

if TYPE_CHECKING:
    from .network import Network

log = logging.getLogger(__name__)


def load_network() -> "Network":
    graph = store.read_network()
    with store.needing_packages():
        from .network import Network
    return Network(graph)


def network_if_usable() -> "Network | None":
    """The log says that it is used, or why it cannot be. If it is not installed, it says nothing."""
    if not store.is_installed():
        return None
    try:
        network = load_network()
    except InputError as error:
        log.warning("Going on without the verifier: %s", error)
        return None
    log.info("Using the verifier, %s.", store.MODEL)
    return network
