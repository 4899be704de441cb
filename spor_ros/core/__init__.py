"""What every other room shares. It imports none of them."""
