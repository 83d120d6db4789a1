// Package harness runs the real Pulumi CLI on a throwaway stack.
//
//	s := harness.OpenStack(t) // or harness.New(t), which needs no cloud
//	s.Program(`net: {type: "openstack:networking:Network", properties: {region: RegionOne}}`)
//	s.Up().Succeeds()
//
//	s.Edit("RegionOne", "RegionTwo")
//	s.With("PROVIDER_DENY_REPLACEMENTS=true").Refuses("net").Says("region")
//	s.Replaces("net").Decides("net", "replace", "region")
//
// Each stack has its own project folder, PULUMI_HOME and backend: a folder, or with TEST_BACKEND=service a stand-in
// for Pulumi Cloud. It sees none of the user's Pulumi, OpenStack, Holdfast or proxy settings, and reaches no cloud but
// the local one.
//
// A CLI call costs half a second of CPU or more. Creating a stack and reading its state make none.
package harness
