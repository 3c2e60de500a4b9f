"""This computer: folders, settings, language and safe writes."""
