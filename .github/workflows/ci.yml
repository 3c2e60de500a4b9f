name: Test and build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  PYTHONUTF8: "1"

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - if: runner.os == 'Linux'
        name: Test, lint and check the wheel
        run: |
          sudo python3 packaging/system_packages.py
          .ci/run
      - if: runner.os != 'Linux'
        name: Test
        run: python packaging/bootstrap.py test

  licences:
    name: Licence texts that Qt's wheels lack
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/upload-artifact@v4
        with:
          name: gnu-licences
          path: /usr/share/common-licenses/*GPL-*

  build:
    needs: licences
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    env:
      GNU_LICENCES: build/gnu-licences
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/download-artifact@v4
        with:
          name: gnu-licences
          path: build/gnu-licences
      - if: runner.os == 'Linux'
        run: sudo python3 packaging/system_packages.py
      - name: Freeze
        run: |
          python -m pip install -c packaging/constraints.txt -e ".[dev,freeze]"
          python -m PyInstaller --noconfirm packaging/loop-desktop.spec
      - if: runner.os == 'Linux'
        name: Make and install the Debian package
        run: |
          python packaging/build_deb.py dist
          sudo apt-get install -y ./dist/*.deb
          echo "LOOP_DESKTOP_FROZEN=/usr/bin/loop-desktop" >> "$GITHUB_ENV"
      - if: runner.os == 'Windows'
        name: Make the installer
        shell: pwsh
        run: |
          choco install nsis --no-progress -y
          $version = python -c "import loop_desktop; print(loop_desktop.__version__)"
          "LOOP_DESKTOP_FROZEN=$PWD\dist\loop-desktop\loop-desktop.exe" >> $env:GITHUB_ENV
          & "${env:ProgramFiles(x86)}\NSIS\makensis.exe" -INPUTCHARSET UTF8 "-DVERSION=$version" "-DDIST=$PWD\dist" packaging\windows\installer.nsi
      - if: runner.os == 'macOS'
        name: Make the disk image
        run: |
          packaging/macos/build_dmg.sh dist
          echo "LOOP_DESKTOP_FROZEN=$PWD/dist/Loop Desktop.app/Contents/MacOS/loop-desktop" >> "$GITHUB_ENV"
      - name: Try the frozen program
        run: python -m pytest tests/hardening/test_frozen.py tests/hardening/test_whole_job.py
      - uses: actions/upload-artifact@v4
        with:
          name: loop-desktop-${{ runner.os }}
          if-no-files-found: error
          path: |
            dist/*.deb
            dist/*-setup.exe
            dist/*.dmg
