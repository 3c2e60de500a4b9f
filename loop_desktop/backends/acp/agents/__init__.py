"""What is particular to each agent. `presets` lists them."""
