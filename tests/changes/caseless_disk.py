"""Shows a folder at a second place as a disk that ignores case, as macOS and Windows do. Run it with both paths."""

import os
import sys
from pathlib import Path

import mfusepy

FIELDS = ("st_mode", "st_nlink", "st_size", "st_uid", "st_gid", "st_ino")


class CaselessDisk(mfusepy.Operations):
    use_ns = True

    def __init__(self, root):
        self.root = Path(root)

    def real(self, path):
        place = self.root
        for name in filter(None, path.split("/")):
            others = place.iterdir() if place.is_dir() and not os.path.lexists(place / name) else ()
            place = next((other for other in others if other.name.casefold() == name.casefold()), place / name)
        return place

    def getattr(self, path, fh=None):
        status = os.fstat(fh) if fh else self.real(path).lstat()
        times = {name: getattr(status, f"{name}_ns") for name in ("st_atime", "st_mtime", "st_ctime")}
        return times | {name: getattr(status, name) for name in FIELDS}

    def readdir(self, path, fh):
        # The C library passes over an entry that has no inode.
        return [(item.name, {"st_ino": item.inode()}, 0) for item in os.scandir(self.real(path))]

    def rename(self, old, new):
        source = self.real(old)
        target = self.real(new)
        source.rename(target)
        target.rename(target.with_name(Path(new).name))

    def open(self, path, flags):
        return os.open(self.real(path), flags)

    def create(self, path, mode, flags=None):
        return os.open(self.real(path), os.O_RDWR | os.O_CREAT, mode)

    def read(self, path, size, offset, fh):
        return os.pread(fh, size, offset)

    def write(self, path, data, offset, fh):
        return os.pwrite(fh, data, offset)

    def release(self, path, fh):
        os.close(fh)

    def truncate(self, path, length, fh=None):
        os.truncate(self.real(path), length)

    def chmod(self, path, mode):
        self.real(path).chmod(mode)

    def link(self, new, old):
        self.real(new).hardlink_to(self.real(old))

    def mkdir(self, path, mode):
        self.real(path).mkdir(mode)

    def rmdir(self, path):
        self.real(path).rmdir()

    def unlink(self, path):
        self.real(path).unlink()


if __name__ == "__main__":
    uncached = {"entry_timeout": 0, "attr_timeout": 0, "negative_timeout": 0}
    mfusepy.FUSE(CaselessDisk(sys.argv[1]), sys.argv[2], foreground=True, nothreads=True, use_ino=True, **uncached)
