"""An open chat's checkpoints: taking them around each turn, undoing, and reviewing."""
