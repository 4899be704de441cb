"""An optional second opinion from a pretrained network. Its packages are imported only if it is installed."""
