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
    timeout-minutes: 120
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Check that the tag is the version that the SDKs ask for
        run: |
          wanted="v$(make -s version)"
          if [ "$GITHUB_REF_NAME" != "$wanted" ]; then
            echo "::error::provider/version.go needs the tag $wanted"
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
      - run: make dist build_sdks
        env:
          GOFLAGS: -trimpath
          PLATFORMS: darwin-amd64 darwin-arm64 linux-amd64 linux-arm64 windows-amd64 windows-arm64
      - name: Publish the files, and tag the Go modules without the 100
        run: |
          gh release create "$GITHUB_REF_NAME" dist/* --verify-tag \
            --notes 'See CHANGELOG.md for what changed, and docs/install.md to install.'
          IFS=. read -r major rest <<<"${GITHUB_REF_NAME#v}"
          for module in provider/pkg sdk; do
            gh api "repos/$GITHUB_REPOSITORY/git/refs" -f "ref=refs/tags/$module/v$((major - 100)).$rest" -f "sha=$(git rev-parse HEAD)"
          done
        env:
          GH_TOKEN: ${{ github.token }}

  # Set the variable once npm and PyPI each have this workflow as the package's trusted publisher.
  registries:
    needs: release
    if: vars.PUBLISH_PACKAGES == 'true'
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: read
      id-token: write
    steps:
      - run: |
          gh release download "$GITHUB_REF_NAME" --pattern 'holdfast_iac-*.whl' --dir dist
          gh release download "$GITHUB_REF_NAME" --pattern 'holdfast-iac-holdfast-*.tgz'
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
      - uses: pypa/gh-action-pypi-publish@release/v1
      - uses: actions/setup-node@v5
        with:
          node-version: "24"
      - run: npm publish --access public ./holdfast-iac-holdfast-*.tgz
