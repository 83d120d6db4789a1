package plan

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"github.com/stretchr/testify/assert"
)

func TestAWipeBlocksWithoutTheGuard(t *testing.T) {
	const server = "urn:pulumi:prod::shop::openstack:compute/instance:Instance::server"
	update := func(fields obj) obj { return stepOf("update", "server", with(fields, obj{"urn": server})) }
	image := update(obj{"diffReasons": []string{"name", "imageId"}})
	for name, c := range map[string]struct {
		entries []obj
		want    []string
	}{
		"a summed-up diff": {[]obj{image}, []string{"imageId"}},
		"a detailed diff": {[]obj{update(obj{"detailedDiff": obj{
			"personalities[0].file": obj{"kind": "update"}, "personalities[1]": obj{"kind": "add"}, "name": obj{"kind": "update"},
		}})}, []string{"personalities"}},
		"a harmless update": {[]obj{update(obj{"diffReasons": []string{"name", "__meta"}})}, nil},
		"another provider":  {[]obj{stepOf("update", "a", obj{"diffReasons": []string{"imageId"}})}, nil},
		"a wipe that the guard refuses": {
			[]obj{image, with(decided("server", "deny", "imageId", "it is protected"), obj{"urn": server})}, []string{"imageId"},
		},
		"a value that the guard only writes to the state": {
			[]obj{image, with(decided("server", "stale", "imageId", "the cloud has it"), obj{"urn": server})}, nil,
		},
	} {
		t.Run(name, func(t *testing.T) {
			for _, text := range []string{document(c.entries...), stream(c.entries...)} {
				var wiped []string
				for _, found := range checked(t, text).Changes {
					assert.True(t, found.Destroys)
					for _, cause := range found.Causes {
						wiped = append(wiped, cause.Property)
					}
				}
				assert.Equal(t, c.want, wiped)
			}
		})
	}
	assert.Equal(t, 1, checked(t, document(image), "**::server#imageId").Allowed)
}

func TestASparedReplacementThatMayBecomeAWipeBlocks(t *testing.T) {
	for userData, destroyed := range map[string]int{"known": 0, plugin.UnknownStringValue: 1, "[secret]": 1} {
		replaced := stepOf("replace", "server", with(replacing("userData"), obj{
			"urn": "urn:pulumi:prod::shop::openstack:compute/instance:Instance::server", "diffReasons": []string{"imageId", "userData"},
			"old.retainOnDelete": true, "new.inputs": obj{"userData": userData},
		}))
		for _, text := range []string{document(replaced), stream(replaced)} {
			assert.Equal(t, destroyed, checked(t, text).Destroyed, userData)
		}
	}
}
