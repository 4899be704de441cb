"""SPOR as published: Mansur and others, "Recognition of Plain Objects Using Local Region Matching"."""
