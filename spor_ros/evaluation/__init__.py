"""How well a library's objects are found in labelled pictures."""
