package plan

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	builtin "github.com/holdfast-iac/holdfast/provider/pkg/declarations"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
)

func openstackStep(token, op, name string, fields obj) obj {
	urn := "urn:pulumi:prod::shop::openstack:" + token + "::" + name
	return stepOf(op, name, with(with(obj{}, fields), obj{"urn": urn, "old.urn": urn}))
}

func volumeStep(op, name string, fields obj) obj {
	return openstackStep("blockstorage/volume:Volume", op, name, fields)
}

// serverStep is about a server that takes the volume "data" with it, and leaves "kept".
func serverStep(op string, fields obj) obj {
	return openstackStep("compute/instance:Instance", op, "server", with(obj{"old.inputs": obj{"name": "id-kept", "blockDevices": []obj{
		{"uuid": "id-image", "deleteOnTermination": true}, {"uuid": "id-data", "deleteOnTermination": true},
		{"uuid": "id-kept", "deleteOnTermination": false},
	}}}, fields))
}

func TestWhatTheCloudDeletesWithAServerIsListed(t *testing.T) {
	data, retained := volumeStep("same", "data", nil), obj{"old.retainOnDelete": true}
	for name, c := range map[string]struct {
		server, data obj
		destroyed    []string
	}{
		"removed":                 {serverStep("delete", nil), data, []string{"server removed", "data takenAlong"}},
		"replaced":                {serverStep("replace", replacing("userData")), data, []string{"server property", "data takenAlong"}},
		"left from another run":   {serverStep("delete-replaced", nil), data, []string{"server leftover", "data takenAlong"}},
		"updated":                 {serverStep("update", nil), data, nil},
		"retained":                {serverStep("delete", retained), data, nil},
		"both removed":            {serverStep("delete", nil), volumeStep("delete", "data", nil), []string{"server removed", "data removed", "data takenAlong"}},
		"the volume is left over": {serverStep("delete", nil), volumeStep("delete-replaced", "data", nil), []string{"server removed", "data leftover", "data takenAlong"}},
		"another volume is read":  {serverStep("delete", nil), volumeStep("replace", "data", obj{"new.external": true}), []string{"server removed", "data otherId", "data takenAlong"}},
		"the volume is retained":  {serverStep("delete", nil), volumeStep("delete", "data", retained), []string{"server removed", "data takenAlong"}},
	} {
		var destroyed []string
		text := stream(openstackStep("images/image:Image", "same", "image", obj{}), volumeStep("same", "kept", nil), c.server, c.data)
		for _, found := range checked(t, text).Changes {
			if !found.Destroys {
				continue
			}
			for _, cause := range found.Causes {
				destroyed = append(destroyed, found.Name+" "+cause.Kind)
			}
			if found.Name == "data" {
				assert.Contains(t, found.Remedies, explain.UndoLeadersChange, name)
				assert.NotContains(t, fmt.Sprint(found.Remedies), "retainOnDelete", "%s: that would not save it", name)
				assert.NotContains(t, fmt.Sprint(found.Remedies), "state delete", "%s: nor would that", name)
			}
		}
		assert.Equal(t, c.destroyed, destroyed, name)
	}
}

func TestAVolumeThatTakesItsServerDownKeepsItsOwnRemedies(t *testing.T) {
	server := serverStep("replace", replacing("blockDevices"))
	for want, steps := range map[string][]obj{
		"then: keep":           {volumeStep("replace", "data", replacing("availabilityZone")), server},
		"an alias":             {volumeStep("create", "data2", nil), server, volumeStep("delete", "data", nil)},
		"pulumi state untaint": {volumeStep("replace", "data", obj{"replaceReasons": []string{"id"}, "old.taint": true}), server},
	} {
		remedies := map[string]string{}
		for _, found := range checked(t, stream(steps...)).Changes {
			remedies[found.Name] = fmt.Sprint(found.Remedies)
		}
		assert.Contains(t, remedies["data"], want)
	}
}

func kubeStep(token, op, name, id string, properties obj) obj {
	urn := "urn:pulumi:prod::shop::kubernetes:" + token + "::" + name
	return stepOf(op, name, obj{"urn": urn, "old.urn": urn, "old.id": id, "old.outputs": properties, "new.inputs": properties, "new.outputs": properties})
}

func TestWhatLiesInAParentOrABundleIsListed(t *testing.T) {
	shop := obj{"metadata": obj{"name": "shop", "uid": "1"}}
	namespace := func(op, name string) obj { return kubeStep("core/v1:Namespace", op, name, "shop", shop) }
	claim := func(op string) obj {
		return kubeStep("core/v1:PersistentVolumeClaim", op, "data", "shop/data", obj{"metadata": obj{"name": "data", "namespace": "shop"}})
	}
	release := kubeStep("helm.sh/v3:Release", "delete", "app", "shop/app", obj{"namespace": "shop", "resourceNames": obj{"PersistentVolumeClaim/v1": []string{"data"}}})
	for name, c := range map[string]struct {
		steps     []obj
		destroyed []string
	}{
		"a namespace goes":             {[]obj{namespace("delete", "ns"), claim("same")}, []string{"ns", "data"}},
		"it is renamed":                {[]obj{namespace("create", "new"), namespace("delete", "ns"), claim("same")}, []string{"ns"}},
		"an earlier run renamed it":    {[]obj{namespace("same", "new"), namespace("delete", "ns"), claim("same")}, []string{"ns"}},
		"both of its resources go":     {[]obj{namespace("delete", "new"), namespace("delete", "ns"), claim("same")}, []string{"new", "ns", "data"}},
		"a release's claim is created": {[]obj{claim("create"), release}, []string{"app", "data"}},
	} {
		p, err := Read(strings.NewReader(stream(c.steps...)), rules.CatalogOfFiles(builtin.For))
		require.NoError(t, err)
		res, err := p.Check(optionsOf(t, ""))
		require.NoError(t, err)
		var destroyed []string
		for _, found := range res.Changes {
			if found.Destroys {
				destroyed = append(destroyed, found.Name)
			}
		}
		assert.Equal(t, c.destroyed, destroyed, name)
	}
}
