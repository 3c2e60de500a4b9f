from loop_desktop.export.formats import encoded


def as_text(timeline):
    return encoded("txt", timeline).decode()
