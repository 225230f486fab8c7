# Tests the app on Windows, macOS and Linux, then builds each download and tries it.
name: Test and build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test-and-build:
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: Windows, runner: windows-latest, python: Scripts/python, check: check_windows }
          - { name: macOS, runner: macos-latest, python: bin/python, check: check }
          - { name: Linux, runner: ubuntu-24.04, python: bin/python, check: check }
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"

      - name: Install Qt's system libraries, fonts and a virtual screen
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y libegl1 libgl1 libdbus-1-3 libfontconfig1 libglib2.0-0 libxkbcommon0 \
            fonts-dejavu-core fonts-noto-cjk xvfb xdotool libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 \
            libxcb-image0 libxcb-keysyms1 libxcb-randr0 libxcb-render-util0 libxcb-shape0 libxcb-xkb1
      - name: Install NSIS
        if: runner.os == 'Windows'
        run: choco install nsis --no-progress -y

      - name: Build
        id: build
        run: python -m installers.build
      # This comes before the tests, because on Windows it needs a user who has never run the app.
      - name: Try what was built
        run: ${{ runner.os == 'Linux' && 'xvfb-run -a' || '' }} build/*/venv/${{ matrix.python }} -X utf8 -m installers.${{ matrix.check }}
      - name: Test
        if: ${{ !cancelled() }}
        run: |
          python -m venv .venv
          .venv/${{ matrix.python }} -m pip install -q -e '.[test]'
          .venv/${{ matrix.python }} -m pytest

      - uses: actions/upload-artifact@v5
        with:
          name: nn-playground-${{ matrix.name }}
          path: dist/*
          if-no-files-found: error
      - uses: actions/upload-artifact@v5
        if: ${{ !cancelled() && steps.build.outcome == 'success' }}
        with:
          name: pictures-${{ matrix.name }}
          path: build/*/pictures
