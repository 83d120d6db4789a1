package provider

import (
	"context"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/class"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/decide"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/config"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/process"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

func (g *guard) policy(ctx context.Context) (*decide.Policy, error) {
	r := g.run.Load()
	for {
		if load := r.policy.Load(); load != nil {
			return (*load)()
		}
		r.policy.CompareAndSwap(nil, new(sync.OnceValues(func() (*decide.Policy, error) {
			p, err := g.load(context.WithoutCancel(ctx))
			if err != nil {
				return nil, stop(err)
			}
			return p, nil
		})))
	}
}

func (g *guard) load(ctx context.Context) (*decide.Policy, error) {
	c := decide.Config{
		Provider: g.opts.Name, InSet: g.opts.InSet, FindCommand: process.FindCommand,
		HasUpdate: func(token string) bool { return g.mapping().block(token).hasUpdate() },
	}
	request := &pulumirpc.GetSchemaRequest{}
	if sub := g.subpackage.Load(); sub != nil {
		c.Provider, request.SubpackageName, request.SubpackageVersion = sub.GetName(), sub.GetName(), sub.GetVersion()
	}
	c.Schema = func() ([]byte, error) {
		resp, err := g.GetSchema(ctx, request)
		if status.Code(err) == codes.Unimplemented {
			return nil, nil // dynamic providers have none
		}
		return []byte(resp.GetSchema()), err
	}
	r, catalog := g.run.Load(), g.catalog()
	c.Stored = func(beside resource.URN) (urns []resource.URN) {
		// Without the state, a type that looks misspelt stays an error.
		_ = r.journal().View(beside, func(s *stack.Stack) error {
			for _, stored := range s.All() {
				urns = append(urns, stored.URN)
			}
			return nil
		})
		return urns
	}
	found, err := config.Load(c.Provider, catalog, ".")
	if err != nil {
		return nil, err
	}
	if c.Declarations, err = catalog.For(c.Provider); err != nil {
		return nil, err
	}
	found.Judge.DestroysAll = r.engine.Args().DestroysAll()
	r.config.Store(&found)
	c.Settings, c.Rules, c.Judge = found.Settings, found.Rules, found.Judge
	return decide.New(c)
}

// catalog has the provider's own declarations, and those of other packages as far as it knows them.
func (g *guard) catalog() *rules.Catalog {
	return rules.NewCatalog(func(pkg string) (rules.Declarations, error) {
		sub := g.subpackage.Load()
		switch {
		case sub == nil && class.Family(pkg) == class.Family(g.opts.Name):
			return g.opts.Declarations, nil
		case g.opts.DeclarationsOf != nil:
			return g.opts.DeclarationsOf(pkg)
		case pkg == sub.GetName():
			return g.opts.Declarations, nil
		}
		return rules.Declarations{}, nil
	})
}

// warnIfLost never lets a run go on as if there were no rules, where it may only have looked in the wrong place.
func (g *guard) warnIfLost(ctx context.Context, p *decide.Policy) error {
	e := pulumi.FindEngine()
	unknownFolder := e != nil && e.Dir == ""
	if lost := g.run.Load().attached || unknownFolder; !lost || p.Dir != "" {
		return nil
	}
	return g.opts.Log(ctx, diag.Warning, "", "holdfast: no rules apply. This plugin cannot tell which project Pulumi runs, and "+
		"found no holdfast.yaml around its own folder. If there is one, name it in "+rules.RulesVariable+".")
}
