# A tag vX.Y.Z releases the image, the chart and the binaries as version X.Y.Z.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]

permissions:
  contents: read

jobs:
  ci:
    uses: ./.github/workflows/ci.yaml

  release:
    needs: ci
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: write
      packages: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
          cache: false
      - name: Name the release
        run: |
          echo "VERSION=${GITHUB_REF_NAME#v}" >>"$GITHUB_ENV"
          echo "IMAGE=ghcr.io/${GITHUB_REPOSITORY,,}" >>"$GITHUB_ENV"

      - name: Build the binaries
        run: |
          mkdir dist
          for platform in {linux,darwin,windows}-{amd64,arm64}; do
            GOOS=${platform%-*} GOARCH=${platform#*-} GOFLAGS=-trimpath make build VERSION="$GITHUB_REF_NAME"
            tar -czf "dist/kubegraft-$VERSION-$platform.tar.gz" LICENSE -C bin "$(ls bin)"
            rm -r bin
          done
      - name: Package the chart
        run: |
          yq --inplace '.image.repository = strenv(IMAGE)' deploy/helm/kubegraft/values.yaml
          helm package deploy/helm/kubegraft --version "$VERSION" --app-version "$VERSION" --destination dist

      - uses: docker/setup-buildx-action@v3
      - uses: docker/login-action@v3
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - name: Push the image
        uses: docker/build-push-action@v6
        with:
          context: .
          platforms: linux/amd64,linux/arm64
          build-args: VERSION=${{ github.ref_name }}
          tags: ${{ env.IMAGE }}:${{ env.VERSION }}
          labels: org.opencontainers.image.source=${{ github.server_url }}/${{ github.repository }}
          sbom: true
          push: true
      - name: Push the chart
        run: helm push "dist/kubegraft-$VERSION.tgz" "oci://${IMAGE%/*}/charts"
      - name: Publish the release
        working-directory: dist
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum kubegraft-* >checksums.txt
          if [[ $VERSION == *-* ]]; then prerelease=true; else prerelease=false; fi
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes --prerelease="$prerelease" ./*
