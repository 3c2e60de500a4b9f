"""Finds the libraries, fonts and programs that Qt and the tests lack on Linux, and installs them."""

import ctypes
import importlib.util
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable

INSTALLERS = {
    "apt-get": ["apt-get", "install", "-y", "--no-install-recommends"],
    "dnf": ["dnf", "install", "-y"],
    "pacman": ["pacman", "-S", "--needed", "--noconfirm"],
}

# What is needed, then its package for each installer above.
LIBRARIES = {
    "libEGL.so.1": "libegl1 libglvnd-egl libglvnd",
    "libGL.so.1": "libgl1 libglvnd-glx libglvnd",
    "libX11-xcb.so.1": "libx11-xcb1 libX11-xcb libx11",
    "libX11.so.6": "libx11-6 libX11 libx11",
    "libXext.so.6": "libxext6 libXext libxext",
    "libXrandr.so.2": "libxrandr2 libXrandr libxrandr",
    "libbrotlidec.so.1": "libbrotli1 libbrotli brotli",
    "libbz2.so.1": "libbz2-1.0 bzip2-libs bzip2",
    "libdbus-1.so.3": "libdbus-1-3 dbus-libs dbus",
    "libdrm.so.2": "libdrm2 libdrm libdrm",
    "libfontconfig.so.1": "fontconfig fontconfig fontconfig",
    "libfreetype.so.6": "libfreetype6 freetype freetype2",
    "libglib-2.0.so.0": "libglib2.0-0 glib2 glib2",
    "libgssapi_krb5.so.2": "libgssapi-krb5-2 krb5-libs krb5",
    "libpulse.so.0": "libpulse0 pulseaudio-libs libpulse",
    "libva-drm.so.2": "libva-drm2 libva libva",
    "libva.so.2": "libva2 libva libva",
    "libwayland-client.so.0": "libwayland-client0 libwayland-client wayland",
    "libwayland-cursor.so.0": "libwayland-cursor0 libwayland-cursor wayland",
    "libwayland-egl.so.1": "libwayland-egl1 libwayland-egl wayland",
    "libxcb-cursor.so.0": "libxcb-cursor0 xcb-util-cursor xcb-util-cursor",
    "libxcb-glx.so.0": "libxcb-glx0 libxcb libxcb",
    "libxcb-icccm.so.4": "libxcb-icccm4 xcb-util-wm xcb-util-wm",
    "libxcb-image.so.0": "libxcb-image0 xcb-util-image xcb-util-image",
    "libxcb-keysyms.so.1": "libxcb-keysyms1 xcb-util-keysyms xcb-util-keysyms",
    "libxcb-randr.so.0": "libxcb-randr0 libxcb libxcb",
    "libxcb-render-util.so.0": "libxcb-render-util0 xcb-util-renderutil xcb-util-renderutil",
    "libxcb-render.so.0": "libxcb-render0 libxcb libxcb",
    "libxcb-shape.so.0": "libxcb-shape0 libxcb libxcb",
    "libxcb-shm.so.0": "libxcb-shm0 libxcb libxcb",
    "libxcb-sync.so.1": "libxcb-sync1 libxcb libxcb",
    "libxcb-util.so.1": "libxcb-util1 xcb-util xcb-util",
    "libxcb-xfixes.so.0": "libxcb-xfixes0 libxcb libxcb",
    "libxcb-xkb.so.1": "libxcb-xkb1 libxcb libxcb",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0 libxkbcommon-x11 libxkbcommon-x11",
    "libxkbcommon.so.0": "libxkbcommon0 libxkbcommon libxkbcommon",
    "libzstd.so.1": "libzstd1 libzstd zstd",
}
FONTS = {
    ":lang=en:spacing=100": "fonts-dejavu-core dejavu-sans-mono-fonts ttf-dejavu",
    ":lang=ar": "fonts-dejavu-core dejavu-sans-fonts ttf-dejavu",
    ":lang=zh-cn": "fonts-noto-cjk google-noto-sans-cjk-fonts noto-fonts-cjk",
    ":color=true": "fonts-noto-color-emoji google-noto-color-emoji-fonts noto-fonts-emoji",
}
TEST_PROGRAMS = {
    "Xvfb": "xvfb xorg-x11-server-Xvfb xorg-server-xvfb",
    "bwrap": "bubblewrap bubblewrap bubblewrap",
    "fusermount3": "fuse3 fuse3 fuse3",
    "ip": "iproute2 iproute iproute2",
    "less": "less less less",
    "vim": "vim vim-enhanced vim",
    "npm": "npm npm npm",
    "xdotool": "xdotool xdotool xdotool",
}


def install_missing(say: Callable[[str], None], *, testing: bool) -> None:
    """Install as root; otherwise print the command and offer to run it. Set-up goes on whatever the outcome."""
    missing = find_missing(testing=testing)
    if not missing:
        return
    installer = next((name for name in INSTALLERS if shutil.which(name)), None)
    if installer is None:
        say(f"please install what provides these: {', '.join(missing)}")
        return
    packages = sorted({names.split()[list(INSTALLERS).index(installer)] for names in missing.values()})
    root = os.geteuid() == 0
    sudo = [] if root else ["sudo"]
    command = [*sudo, *INSTALLERS[installer], *packages]
    say(f"some system packages are missing. This installs them:\n    {shlex.join(command)}")
    if root or _agrees():
        environment = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
        if installer == "apt-get":
            subprocess.run([*sudo, "apt-get", "update", "-qq"], stdout=sys.stderr, check=False)
        if subprocess.run(command, stdout=sys.stderr, env=environment, check=False).returncode:
            say("that failed; going on without them.")


def find_missing(*, testing: bool) -> dict[str, str]:
    missing = {name: packages for name, packages in LIBRARIES.items() if not _loads(name)}
    missing |= {f"a font for {query}": packages for query, packages in FONTS.items() if not _has_font(query)}
    if testing:
        missing |= {name: packages for name, packages in TEST_PROGRAMS.items() if not shutil.which(name)}
    if importlib.util.find_spec("ensurepip") is None:
        missing["Python's venv module"] = f"python3.{sys.version_info.minor}-venv python3-pip python-pip"
    return missing


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _has_font(query: str) -> bool:
    return bool(shutil.which("fc-list") and subprocess.run(["fc-list", query], capture_output=True, check=False).stdout)


def _agrees() -> bool:
    if not (sys.stdin and sys.stdin.isatty() and shutil.which("sudo")):
        return False
    print("Run it now? [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


if __name__ == "__main__":
    install_missing(print, testing=True)
