"""Thumbnails, figures, file cards and playback. Only `shelf` is loaded before a chat needs the rest."""
