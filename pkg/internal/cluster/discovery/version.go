package discovery

import (
	"context"
	"strconv"

	utilversion "k8s.io/apimachinery/pkg/util/version"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/rest"
)

type serverVersion struct {
	// build names the binary, such as v1.30.3-eks-a18cd3a.
	build string
	minor int
}

func readVersion(ctx context.Context, client rest.Interface) (serverVersion, error) {
	var info version.Info
	if err := getJSON(ctx, client, "/version", &info); err != nil {
		return serverVersion{}, err
	}
	// A server that emulates an earlier version also validates as that version does.
	if emulated, err := strconv.Atoi(info.EmulationMinor); err == nil {
		return serverVersion{build: info.GitVersion, minor: emulated}, nil
	}
	// The field Minor is no help, since some distributions report "30+" there.
	parsed, err := utilversion.ParseGeneric(info.GitVersion)
	if err != nil {
		return serverVersion{}, err
	}
	return serverVersion{build: info.GitVersion, minor: int(parsed.Minor())}, nil
}
