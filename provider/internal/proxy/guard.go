package proxy

import (
	"errors"

	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
)

const guardHeader = "holdfast-guard"

// A wrapper puts the guard around a provider.
type wrapper func(rpc.ResourceProviderServer) rpc.ResourceProviderServer

func newGuard(_, _ string) (wrapper, error) {
	return nil, errors.New("the guard is not linked in")
}
