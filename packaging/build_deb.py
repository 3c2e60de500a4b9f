"""Packs the frozen program as a Debian package: `build_deb.py DIST`, where DIST is PyInstaller's output folder."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import icons

from loop_desktop import __version__

LINUX = Path(__file__).resolve().parent / "linux"
CONTROL = """\
Package: loop-desktop
Version: {version}
Architecture: {architecture}
Maintainer: {maintainer}
Installed-Size: {size}
Depends: {depends}, fontconfig, fonts-dejavu-core, git (>= 1:2.31)
Recommends: bubblewrap, ca-certificates, fonts-inter, fonts-noto-cjk, fonts-noto-color-emoji, openssh-client, xdg-utils
Section: devel
Priority: optional
Description: read, watch and drive coding agents
 One window for Claude Code, Codex, OpenCode, Gemini CLI, Copilot CLI, Qwen Code,
 pi and Loop, with a built-in agent for people who have none.
"""


def output_of(*command: object, cwd: Path | None = None) -> str:
    return subprocess.run(
        list(map(str, command)), cwd=cwd, check=True, stdout=subprocess.PIPE, text=True
    ).stdout.strip()


def lay_out(frozen: Path, root: Path) -> None:
    shutil.copytree(frozen, root / "opt/loop-desktop", symlinks=True)
    share = root / "usr/share"
    for source, target in (
        (LINUX / "loop-desktop.desktop", "applications/loop-desktop.desktop"),
        *((file, f"metainfo/{file.name}") for file in LINUX.glob("*.metainfo.xml")),
        (icons.SOURCE, "icons/hicolor/scalable/apps/loop-desktop.svg"),
        (frozen / "_internal/LICENSE", "doc/loop-desktop/copyright"),
        (frozen / "_internal/THIRD-PARTY-NOTICES.txt", "doc/loop-desktop/THIRD-PARTY-NOTICES.txt"),
    ):
        (share / target).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, share / target)
    for size in (48, 128, 256):
        icons.draw(share / f"icons/hicolor/{size}x{size}/apps/loop-desktop.png", size)
    (root / "usr/bin").mkdir()
    (root / "usr/bin/loop-desktop").symlink_to("/opt/loop-desktop/loop-desktop")


def system_packages(root: Path, scratch: Path) -> str:
    """Return the packages whose libraries the program links to."""
    program = root / "opt/loop-desktop"
    libraries = [path for path in program.rglob("*.so*") if path.is_file() and not path.is_symlink()]
    (scratch / "debian").mkdir()
    (scratch / "debian/control").touch()
    folders = sorted({f"-l{path.parent}" for path in libraries})
    options = "-O", "--ignore-missing-info", "--warnings=0"
    found = output_of("dpkg-shlibdeps", *options, *folders, program / "loop-desktop", *libraries, cwd=scratch)
    return found.removeprefix("shlibs:Depends=")


def build(dist: Path) -> Path:
    os.umask(0o022)
    architecture = output_of("dpkg", "--print-architecture")
    package = dist / f"loop-desktop_{__version__}_{architecture}.deb"
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "root")
        lay_out(dist / "loop-desktop", root)
        (root / "DEBIAN").mkdir()
        control = CONTROL.format(
            version=__version__,
            architecture=architecture,
            maintainer=os.environ.get("DEB_MAINTAINER", "The Loop Desktop authors <nobody@loop-desktop.invalid>"),
            size=sum(path.lstat().st_size for path in root.rglob("*")) // 1024,
            depends=system_packages(root, Path(scratch)),
        )
        (root / "DEBIAN/control").write_text(control, encoding="utf-8")
        output_of("dpkg-deb", "--root-owner-group", "-Zzstd", "-z6", "--build", root, package)
    return package


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print(build(Path(sys.argv[1]).resolve()))
