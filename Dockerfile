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

# `make image` builds this stage alone, around the host's binary and CA bundle.
FROM scratch
# The public CAs are for image registries. That of the API server is mounted.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/ca-certificates.crt
COPY --from=build /kubegraft /kubegraft
USER 65532:65532
ENTRYPOINT ["/kubegraft"]
CMD ["serve"]
