package program

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/loss"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/plugins"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

// A pluginCheck knows which providers have no guard, and keeps a plain `pulumi` from ignoring a rule for those.
type pluginCheck struct {
	project *project.Project
	judge   loss.Judge
	exempt  project.Exemptions
	// inRun is set under the holdfast command.
	inRun bool
	// reported is set in the preview and the update of the command, whose report has seen to every provider in the stack.
	reported bool

	mu sync.Mutex
	// bases has the plugin behind each parameterized package.
	bases   map[string]project.Plugin
	guarded map[project.Plugin]bool
	// unguarded is set once any of those is false.
	unguarded bool
}

func (p *pluginCheck) addPackage(req *rpc.RegisterPackageRequest) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.bases[cmp.Or(req.GetParameterization().GetName(), extensionOf(req), req.GetName())] = project.Plugin{Name: req.GetName(), Version: req.GetVersion()}
}

// extensionOf returns the name of a package that extends its base plugin. That field is newer than our copy of the protocol.
func extensionOf(req *rpc.RegisterPackageRequest) string {
	var extension rpc.Parameterization
	_ = proto.Unmarshal(unknownField(req, 6), &extension) // The engine reports one that is damaged.
	return extension.GetName()
}

func unknownField(m proto.Message, wanted protowire.Number) []byte {
	for rest := []byte(m.ProtoReflect().GetUnknown()); len(rest) > 0; {
		number, _, size := protowire.ConsumeField(rest) // The decoder has checked it.
		if _, _, tagSize := protowire.ConsumeTag(rest); number == wanted {
			content, _ := protowire.ConsumeBytes(rest[tagSize:])
			return content
		}
		rest = rest[size:]
	}
	return nil
}

func (p *pluginCheck) hasGuard(plugin project.Plugin) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if _, known := p.guarded[plugin]; !known {
		p.guarded[plugin] = plugins.HasGuard(p.project, plugin, p.exempt, p.inRun)
		p.unguarded = p.unguarded || !p.guarded[plugin]
	}
	return p.guarded[plugin]
}

func (p *pluginCheck) someUnguarded() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.unguarded
}

// check reports whether a resource's plugin has no guard. It stops the run if one of its rules needs that.
func (p *pluginCheck) check(urn resource.URN, version string) (unguarded bool, _ error) {
	name := rules.Package(urn.Type())
	declared, err := p.judge.Rules.Catalog.For(name)
	if err != nil {
		return false, stop(err)
	}
	p.mu.Lock()
	plugin := cmp.Or(p.bases[name], project.Plugin{Name: name, Version: version})
	p.mu.Unlock()
	if plugin.Name == pulumi.BuiltIn || p.hasGuard(plugin) {
		return false, nil
	}
	own := p.judge.Rules.Own(urn)
	var ignored *rules.Rule
	if at := slices.IndexFunc(own, (*rules.Rule).NeedsProvider); at >= 0 {
		ignored = own[at]
	} else if stack.IsBundle(urn) || declared.MayWipe(urn) { // The protect option does not stop an update.
		ignored = p.judge.OptionRule(urn)
	}
	if rule := p.judge.LacksBackup(&stack.Resource{URN: urn}); rule != nil {
		return true, stop(fmt.Errorf("%s names %q, and the provider %s is not guarded here, so use `holdfast up`", rule, urn.Name(), plugin.Name))
	}
	if ignored == nil || p.reported || p.exempt[plugin.Name] {
		return true, nil
	}
	return true, stop(fmt.Errorf("%s names %q, and the provider %s is not guarded here, so it would be ignored. "+
		"Run `holdfast init` and commit what it writes, use `holdfast up`, or exempt the provider",
		ignored, urn.Name(), plugin.Name))
}
