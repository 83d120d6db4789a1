package plugins

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"strings"
	"time"

	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/protocol"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

const answerTime = time.Minute

// Catalog has the declarations that a provider was built with, if it has the guard built in, and otherwise the built-in
// ones. They decide on the protect option, which is set before the engine starts any provider. p may be nil.
func Catalog(p *project.Project, builtIn *rules.Catalog) *rules.Catalog {
	return rules.NewCatalog(func(pkg string) (rules.Declarations, error) {
		wanted := project.Plugin{Name: pkg}
		if p == nil || pkg == pulumi.BuiltIn || wanted.HasStandIn() {
			return builtIn.For(pkg)
		}
		path, err := outsideRun(func() (string, error) {
			e, listed := p.EntryFor(wanted)
			if listed && !e.NamesShim() {
				return programIn(e.Dir, pkg), nil
			}
			return cmp.Or(unlisted(project.Plugin{Name: pkg, Version: e.Version}), unlisted(wanted)), nil
		})
		if err != nil || !project.HasGuardBuiltIn(path) {
			return builtIn.For(pkg)
		}
		file, err := askForDeclarations(path)
		if err != nil {
			return rules.Declarations{}, fmt.Errorf("cannot ask %s what it declares: %w", path, err)
		}
		if file == "" {
			return builtIn.For(pkg)
		}
		return rules.ParseDeclarations("built-in "+pkg+".yaml", []byte(file))
	})
}

// askForDeclarations starts a plugin as one that waits to be attached to. It is never configured.
func askForDeclarations(path string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), answerTime)
	cmd := exec.CommandContext(ctx, path)
	defer func() {
		cancel()
		_ = cmd.Wait() // It has been killed.
	}()
	stdout, err := cmd.StdoutPipe()
	if err = cmp.Or(err, cmd.Start()); err != nil {
		return "", err
	}
	var port uint16
	if _, err := fmt.Fscan(stdout, &port); err != nil {
		return "", fmt.Errorf("it named no port: %w", err)
	}
	conn, err := grpc.NewClient(fmt.Sprint("127.0.0.1:", port), grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy())
	if err != nil {
		return "", err
	}
	defer func() { _ = conn.Close() }()
	var header metadata.MD
	ctx = metadata.AppendToOutgoingContext(ctx, protocol.DeclarationsHeader, "?")
	_, err = rpc.NewResourceProviderClient(conn).GetPluginInfo(ctx, &emptypb.Empty{}, grpc.Header(&header))
	return strings.Join(header.Get(protocol.DeclarationsHeader), ""), err
}
