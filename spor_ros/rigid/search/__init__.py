"""SPOR's stages, a file for each. `stages.py` calls them in order."""
