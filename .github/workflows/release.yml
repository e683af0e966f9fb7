name: Release

on:
  push:
    tags: ['v*']

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          # Linked statically, so that one Linux package serves glibc and musl.
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      EXECUTABLE: twintest${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y musl-tools
      - name: Build
        run: |
          rustup toolchain install 1.95 --profile minimal --no-self-update --target "$TARGET"
          cargo +1.95 build --release --locked --target "$TARGET"
      - name: Pack
        run: |
          npm/pack "target/$TARGET/release/$EXECUTABLE" dist/npm
          tar -czf "dist/twintest-$TARGET.tar.gz" LICENSE -C "target/$TARGET/release" "$EXECUTABLE"
      - name: Install the tarballs and find a duplicate
        run: |
          npm install --ignore-scripts --no-save --prefix target/trial ./dist/npm/*.tgz
          twintest=target/trial/node_modules/.bin/twintest
          test "$("$twintest" --version)" = "twintest ${GITHUB_REF_NAME#v}"
          "$twintest" examples/shop --threshold 100 --reporters jsonl | grep '"duplicate-test"'
      - name: Keep one copy of the launcher
        if: matrix.target != 'x86_64-unknown-linux-musl'
        run: rm "dist/npm/twintest-${GITHUB_REF_NAME#v}.tgz"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  publish:
    needs: build
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - name: Publish to npm, the launcher last
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          npm config set "$(npm config get registry | sed 's/^https://'):_authToken" "$NPM_TOKEN"
          for tarball in ./dist/npm/twintest-[a-z]*.tgz "./dist/npm/twintest-${GITHUB_REF_NAME#v}.tgz"; do
            npm publish --access public "$tarball"
          done
      - name: Publish the crates
        env:
          CARGO_REGISTRY_TOKEN: ${{ secrets.CARGO_REGISTRY_TOKEN }}
        run: |
          rustup toolchain install 1.95 --profile minimal --no-self-update
          cargo +1.95 publish --workspace --locked
      - name: Publish the archives
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/*.tar.gz
