"""Where conversations come from. Every source implements `interface.Backend`."""
