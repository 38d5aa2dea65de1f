# Builds the wheels and the archives for a version's tag, and makes a GitHub release of them. Nothing goes to PyPI.
#
# This workflow has never been run. It has only been checked with actionlint, and Troupe itself has been built only on Linux.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions: {}

defaults:
  run:
    shell: bash

jobs:
  build:
    name: ${{ matrix.target }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 120
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        # Each runner is of its target's own kind, so it can run what it builds. On Linux, the container's old C
        # library lets both the wheel and the binary run on older systems.
        include:
          - target: x86_64-unknown-linux-gnu
            runner: ubuntu-24.04
            image: quay.io/pypa/manylinux_2_28_x86_64
          - target: aarch64-unknown-linux-gnu
            runner: ubuntu-24.04-arm
            image: quay.io/pypa/manylinux_2_28_aarch64
          - target: x86_64-apple-darwin
            runner: macos-15-intel
          - target: aarch64-apple-darwin
            runner: macos-15
          - target: x86_64-pc-windows-msvc
            runner: windows-2025
    container: ${{ matrix.image }}
    env:
      TARGET: ${{ matrix.target }}
      CARGO_PROFILE_RELEASE_STRIP: symbols
    steps:
      - name: Let Git make the link to the manual
        if: runner.os == 'Windows'
        run: git config --global core.symlinks true

      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - if: runner.os != 'Linux'
        uses: actions/setup-python@v6
        with:
          python-version: "3.11"

      - name: Give the container Python and rustup
        if: runner.os == 'Linux'
        run: |
          curl --proto '=https' --tlsv1.2 --silent --show-error --fail https://sh.rustup.rs |
            sh -s -- -y --default-toolchain none --no-modify-path
          printf '%s\n' /opt/python/cp311-cp311/bin "$HOME/.cargo/bin" >>"$GITHUB_PATH"

      - name: Check the tag, and install the tools
        run: |
          version=$(sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
          [ "$GITHUB_REF_NAME" = "v$version" ] || { echo "error: Cargo.toml has version $version" >&2; exit 1; }
          rust=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
          rustup toolchain install "$rust" --profile minimal --no-self-update
          echo "RUSTUP_TOOLCHAIN=$rust" >>"$GITHUB_ENV"
          python -m pip install 'maturin>=1.9.4,<2'

      - name: Build the wheel
        run: maturin build --release --target "$TARGET" --out dist

      - name: Build the archive
        run: |
          cargo build --release --locked --target "$TARGET" --package troupe --bin troupe
          name=troupe-${GITHUB_REF_NAME#v}-$TARGET
          binary=troupe format=gztar
          if [ "$RUNNER_OS" = Windows ]; then binary=troupe.exe format=zip; fi
          mkdir "$name"
          cp "target/$TARGET/release/$binary" LICENSE-APACHE LICENSE-MIT README.md CHANGELOG.md "$name"
          "$name/$binary" test pyramid
          python -c 'import shutil, sys; _, name, kind = sys.argv; shutil.make_archive(f"dist/{name}", kind, ".", name)' \
            "$name" "$format"

      - name: Try the wheel in a new environment and an empty folder
        run: |
          wheel=$(echo dist/*-abi3-*.whl)
          python -m venv trial
          if [ "$RUNNER_OS" = Windows ]; then scripts=$PWD/trial/Scripts; else scripts=$PWD/trial/bin; fi
          "$scripts/python" -m pip install "${wheel}[mcp]"
          cd "$(mktemp -d)"
          "$scripts/troupe" sim village --ticks 100
          "$scripts/troupe-mcp" --help
          "$scripts/python" - <<'PYTHON'
          import troupe
          import troupe.mcp.server
          import troupe_client

          assert troupe.Sim("village").step(100)
          assert "README.md" in troupe.mcp.manual.pages()
          PYTHON

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist
          if-no-files-found: error

  # The only job that may write. It runs none of the code that was built.
  release:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true

      - name: Publish the files with their checksums
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum troupe-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" troupe-* SHA256SUMS --verify-tag --title "Troupe ${GITHUB_REF_NAME#v}" \
            --notes "[What has changed]($GITHUB_SERVER_URL/$GH_REPO/blob/$GITHUB_REF_NAME/CHANGELOG.md)"
