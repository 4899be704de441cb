"""From a box, a click or the last mask to a mask."""
