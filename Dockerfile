FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH
ARG VERSION=dev
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath \
    -ldflags "-s -w -X github.com/kubegraft/kubegraft/pkg/cli.version=$VERSION" \
    -o /kubegraft ./cmd/kubegraft

# `make image` builds this stage alone, around a binary built on the host. No CA
# bundle is needed: the server calls only the API server, whose CA is mounted.
FROM scratch
COPY --from=build /kubegraft /kubegraft
USER 65532:65532
ENTRYPOINT ["/kubegraft"]
CMD ["serve"]
