from pathlib import Path
from zipfile import ZipFile

import lucide

from loop_desktop.ui.base import icons


def test_icons_are_read_exactly_as_the_archive_holds_them():
    with ZipFile(Path(lucide.__file__).with_name("lucide.zip")) as archive:
        names = archive.namelist()
        assert [icons.icon_source(name.removesuffix(".svg")) for name in names] == [
            archive.read(name) for name in names
        ]
