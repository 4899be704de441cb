"""Ribbons whose ends are close and face each other are one, which something hides in between."""

import numpy as np

from .ribbon import Ribbon

MAX_GAP = 12.0  # widths
HIDDEN = 0.6  # of the shorter ribbon's length; short ones line up by chance
LINKABLE = 0.15  # the least prominence, for the same reason
MAX_TURN = 0.7  # radians between an end and the way across the gap
MAX_WIDTH_RATIO = 1.7
MAX_COLOUR_CHANGE = 45.0  # grey levels
END_ARM = 4  # points that give an end its direction


def link(ribbons: list[Ribbon]) -> list[list[tuple[int, bool]]]:
    """Chains that hold each ribbon once: its index, and whether it is passed from its last point.

    The ribbons are in order of falling prominence.
    """
    linkable = [ribbon for ribbon in ribbons if ribbon.prominence > LINKABLE]
    if len(linkable) < 2:  # as in most frames of a stream, where one cable is followed
        return [[(n, False)] for n in range(len(ribbons))]
    costs, partners = _costs(linkable), {}
    chain_of = list(range(len(ribbons)))
    candidates = np.argwhere(np.triu(costs < np.inf)).tolist()
    for first, second in sorted(candidates, key=lambda ends: costs[tuple(ends)]):
        ours, theirs = chain_of[first // 2], chain_of[second // 2]
        if first not in partners and second not in partners and ours != theirs:
            partners[first], partners[second] = second, first
            chain_of = [ours if chain == theirs else chain for chain in chain_of]

    chains: dict[int, list[tuple[int, bool]]] = {}
    for start in range(2 * len(ribbons)):
        if start not in partners and chain_of[start // 2] not in chains:
            chain, end = chains.setdefault(chain_of[start // 2], []), start
            while end >= 0:
                chain.append((end // 2, bool(end % 2)))
                end = partners.get(end ^ 1, -1)
    return list(chains.values())


def _costs(ribbons: list[Ribbon]) -> np.ndarray:
    """For each pair of ends, how unlike a cable their link is. Ribbon n has ends 2n and 2n + 1."""
    arms = np.array(
        [axis[: END_ARM + 1][[0, -1]] for ribbon in ribbons for axis in (ribbon.axis, ribbon.axis[::-1])]
    ).reshape(-1, 2, 2)
    tips, behind = (arms @ [1, 1j]).T
    outwards = np.exp(1j * np.angle(tips - behind))
    widths = np.repeat([ribbon.width for ribbon in ribbons], 2)
    lengths = np.repeat([ribbon.length for ribbon in ribbons], 2)
    colours = np.repeat(np.reshape([ribbon.colour for ribbon in ribbons], (-1, 3)), 2, axis=0)

    width = np.maximum(widths, widths[:, None])
    across = tips - tips[:, None]
    # From a little behind each end, so that ends which meet or overlap still have a way between them.
    way = across + width * (outwards[:, None] - outwards)
    turn = abs(np.angle(way * outwards[:, None].conj()))
    strains = np.array(
        [
            abs(across) / np.minimum(MAX_GAP * width, HIDDEN * np.minimum(lengths, lengths[:, None])),
            np.maximum(turn, turn.T) / MAX_TURN,
            abs(np.log(widths / widths[:, None])) / np.log(MAX_WIDTH_RATIO),
            np.linalg.norm(colours - colours[:, None], axis=2) / MAX_COLOUR_CHANGE,
        ]
    )
    return np.where(strains.max(axis=0) < 1, strains.sum(axis=0), np.inf)
