"""What a stream adds to single frames."""
