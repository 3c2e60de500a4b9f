"""Thumbnails, figures, file cards and playback. Only `media` is loaded before a chat needs the rest."""
