package preview

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWhatTheCloudDeletesWithAServerIsListed(t *testing.T) {
	of := func(token, op, name string, fields obj) obj {
		urn := "urn:pulumi:prod::shop::openstack:" + token + "::" + name
		return stepOf(op, name, with(fields, obj{"urn": urn, "old.urn": urn}))
	}
	volume := func(op, name string, fields obj) obj {
		return of("blockstorage/volume:Volume", op, name, with(obj{}, fields))
	}
	server := func(op string, fields obj) obj {
		return of("compute/instance:Instance", op, "server", with(obj{"old.inputs": obj{"name": "id-kept", "blockDevices": []obj{
			{"uuid": "id-image", "deleteOnTermination": true}, {"uuid": "id-data", "deleteOnTermination": true},
			{"uuid": "id-kept", "deleteOnTermination": false},
		}}}, fields))
	}
	data, retained := volume("same", "data", nil), obj{"old.retainOnDelete": true}
	for name, c := range map[string]struct {
		server, data obj
		destroyed    []string
	}{
		"removed":                {server("delete", nil), data, []string{"server removed", "data takenAlong"}},
		"replaced":               {server("replace", replacing("userData")), data, []string{"server property", "data takenAlong"}},
		"left from another run":  {server("delete-replaced", nil), data, []string{"server leftover", "data takenAlong"}},
		"updated":                {server("update", nil), data, nil},
		"retained":               {server("delete", retained), data, nil},
		"both removed":           {server("delete", nil), volume("delete", "data", nil), []string{"server removed", "data removed", "data takenAlong"}},
		"the volume is retained": {server("delete", nil), volume("delete", "data", retained), []string{"server removed", "data takenAlong"}},
	} {
		var destroyed []string
		text := stream(of("images/image:Image", "same", "image", obj{}), volume("same", "kept", nil), c.server, c.data)
		for _, found := range checked(t, text).Changes {
			if !found.Destroys {
				continue
			}
			for _, cause := range found.Causes {
				destroyed = append(destroyed, found.Name+" "+cause.Kind)
			}
			if found.Name == "data" {
				assert.Contains(t, found.Remedies, keepParent, name)
				assert.NotContains(t, fmt.Sprint(found.Remedies), "retainOnDelete", "%s: that would not save it", name)
			}
		}
		assert.Equal(t, c.destroyed, destroyed, name)
	}
}
