"""An object's teaching pictures as the network sees them, and some decoys."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..core.images import as_seen
from ..core.view import View
from .decoys import decoys_of
from .patches import COUNT, Layout, Patches, cut_patches, lay_out, square_of, square_of_mask

if TYPE_CHECKING:
    from .network import Network

DECOYED_VIEWS = 4  # at most


class Descriptions(NamedTuple):
    """Arrays with a row for each picture."""

    wholes: np.ndarray  # the mean token, at length 1
    parts: np.ndarray  # (COUNT, features): how each token differs from that, at length 1
    weights: np.ndarray  # (COUNT,)

    def likeness(self, parts: np.ndarray) -> np.ndarray:
        """By picture, own part and given part. One flat product is several times quicker than a stack."""
        return (self.parts.reshape(-1, parts.shape[1]) @ parts.T).reshape(-1, COUNT, COUNT)


class References(NamedTuple):
    layouts: Layout  # with a row for each view
    views: Descriptions
    decoys: Descriptions

    def layout(self, view: int) -> Layout:
        return Layout(*(each[view] for each in self.layouts))


def make_references(network: "Network", views: list[View], grey: bool) -> References:
    layouts, taught, decoys = [lay_out(view.mask) for view in views], [], []
    for number, (view, layout) in enumerate(zip(views, layouts)):
        square = square_of(as_seen(view.bgr, grey), np.eye(2, 3), layout)
        taught.append(describe(network, cut_patches(square, layout), layout))
        mask = square_of_mask(view.mask, layout.to_picture, len(square)) // 128 * 255
        if number % -(-len(views) // DECOYED_VIEWS) == 0:
            painted = decoys_of(square, mask if mask.any() else ~mask)
            decoys += [describe(network, cut_patches(each, layout), layout) for each in painted]
    return References(
        Layout(*map(np.array, zip(*layouts))),
        *(Descriptions(*map(np.array, zip(*rows))) for rows in (taught, decoys)),
    )


def describe(network: "Network", patches: Patches, layout: Layout) -> Descriptions:
    """One row. Any two plain patches are alike, until their mean is taken out."""
    tokens = network.tokens(patches)
    whole = layout.weights @ tokens
    parts = tokens - whole
    lengths = np.linalg.norm(parts, axis=1, keepdims=True) + 1e-9
    return Descriptions(whole / np.linalg.norm(whole), parts / lengths, layout.weights)
