"""A lesson: gathering views from pictures and streams, and telling the user how well it went."""
