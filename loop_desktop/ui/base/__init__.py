"""What every widget needs: the theme, icons, commands, keys and tasks."""
