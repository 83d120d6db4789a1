name: Release

on:
  push:
    tags: ["v[0-9]*"]

permissions:
  contents: read

jobs:
  ci:
    uses: ./.github/workflows/ci.yml

  release:
    needs: ci
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
      - name: Check that the tag is the version that the SDKs ask for
        run: |
          wanted="v$(make -s version)"
          if [ "$GITHUB_REF_NAME" != "$wanted" ]; then
            echo "::error::provider/internal/version needs the tag $wanted"
            exit 1
          fi
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
          cache: false
      - uses: actions/setup-node@v5
        with:
          node-version: "20"
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Make room for the build caches of six platforms
        run: sudo rm -rf /usr/local/lib/android /usr/share/dotnet
      - uses: goreleaser/goreleaser-action@v7
        with:
          version: "~> v2"
          args: release --clean --parallelism 1 --timeout 80m
        env:
          GITHUB_TOKEN: ${{ github.token }}
          # The Go modules' tags are on the same commit.
          GORELEASER_CURRENT_TAG: ${{ github.ref_name }}
      - run: make build_sdks
      - name: Attach the SDK packages and publish
        run: |
          gh release upload "$GITHUB_REF_NAME" dist/*.tgz dist/*.whl
          gh release edit "$GITHUB_REF_NAME" --draft=false
        env:
          GH_TOKEN: ${{ github.token }}
