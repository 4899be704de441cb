"""The default recogniser: SPOR, in a form that holds up in clutter."""
