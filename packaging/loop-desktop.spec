"""The frozen program for all three systems: one folder, with a windowed and a console executable."""

import re
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs, copy_metadata
from uv import find_uv_bin

HERE = Path(SPECPATH)
ROOT, WORK = HERE.parent, Path(workpath)
sys.path[:0] = [str(HERE), str(ROOT)]

import icons
import notices

from loop_desktop import __version__

LINUX, MAC = sys.platform == "linux", sys.platform == "darwin"
UNUSED_QT = re.compile(
    r"virtualkeyboard|WebEngine|Qt6?EglFS|Qt6?EglFs|egldeviceintegrations|plugins/generic/|"
    r"q(eglfs|linuxfb|minimal|minimalegl|vkkhrdisplay|vnc|gtk3|direct2d)\.|networkinformation|opengl32sw|"
    r"translations/(?!qtbase_zh_CN)"
)

# Readers and workers are imported by name, so every module of ours is listed.
modules = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for path in (ROOT / "loop_desktop").rglob("*.py")
    if path.stem != "__main__"
]
notices.write(WORK / "THIRD-PARTY-NOTICES.txt")
datas = [(ROOT / name, f"loop_desktop/{name}") for name in ("resources", "i18n")]
datas += [(ROOT / "LICENSE", "."), (WORK / "THIRD-PARTY-NOTICES.txt", ".")]
# Only another machine needs these two.
datas += [(ROOT / "pyproject.toml", "loop_desktop"), (ROOT / "loop_desktop" / "__main__.py", "loop_desktop")]
datas += collect_data_files("lucide", includes=["lucide.zip"])
# Several packages read their own version when imported, and keyring finds its backends through entry points.
for package in notices.dependencies():
    if not package.name.lower().startswith(("pyside6", "shiboken6")):
        datas += copy_metadata(package.name)

analysis = Analysis(
    [str(HERE / "launch.py")],
    pathex=[str(ROOT)],
    binaries=[*collect_dynamic_libs("merman"), *collect_dynamic_libs("pyghostty"), (find_uv_bin(), "loop_desktop")],
    # Another machine is sent our sources.
    module_collection_mode={"loop_desktop": "pyz+py"},
    datas=[(str(source), target) for source, target in datas],
    hiddenimports=[*modules, "lucide"],
    excludes=[
        *("_pytest", "hypothesis", "mypy", "pytest", "readline", "rich", "setuptools", "tkinter"),
        # Pillow only scales the images of a prompt.
        *("PIL.AvifImagePlugin", "PIL._avif", "PIL.ImageQt", "PIL.ImageTk", "PIL._imagingft", "PIL._imagingtk"),
        *(f"PySide6.Qt{name}" for name in ("OpenGL", "Qml", "Quick", "Test", "WebEngineCore", "WebEngineWidgets")),
    ],
)


def is_wanted(entry):
    target, source, kind = entry
    if UNUSED_QT.search(Path(target).as_posix()) or (kind == "SYMLINK" and UNUSED_QT.search(source)):
        return False
    # The system's libraries must match its drivers and fonts, and get its security fixes. The package depends on them.
    from_system = LINUX and kind == "BINARY" and source.startswith(("/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/"))
    return not from_system or "python" in source


archive = PYZ(analysis.pure)
icon = None if LINUX else str(icons.draw(WORK / ("icon.icns" if MAC else "icon.ico"), 1024 if MAC else 256))
windowed, console = (
    EXE(archive, analysis.scripts, exclude_binaries=True, name=name, console=has_console, icon=icon, upx=False)
    for name, has_console in (("loop-desktop-window" if LINUX else "Loop Desktop", False), ("loop-desktop", True))
)
contents = list(filter(is_wanted, analysis.binaries + analysis.datas))
folder = COLLECT(windowed, console, contents, name="loop-desktop", upx=False)
if MAC:
    BUNDLE(
        folder,
        name="Loop Desktop.app",
        icon=icon,
        bundle_identifier="local.loop-desktop",
        version=__version__,
        # The console executable would otherwise make this a background program, without a Dock icon.
        info_plist={
            # The Dock takes a dropped file only for a program that names its type.
            "CFBundleDocumentTypes": [
                {
                    "CFBundleTypeName": "Conversation or project",
                    "CFBundleTypeRole": "Viewer",
                    "LSHandlerRank": "None",
                    "LSItemContentTypes": ["public.data", "public.folder"],
                }
            ],
            "CFBundleExecutable": "Loop Desktop",
            "CFBundleLocalizations": ["en", "zh_CN"],
            "LSApplicationCategoryType": "public.app-category.developer-tools",
            "LSBackgroundOnly": False,
            "NSHighResolutionCapable": True,
        },
    )
