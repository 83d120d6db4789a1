package plan

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/report"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/protocol"
)

type obj = map[string]any

const (
	dbType  = "cloud:sql/database:Database"
	planted = "planted-value"
)

func urnOf(name string) string { return "urn:pulumi:prod::shop::" + dbType + "::" + name }

// stepOf returns a step on a database. Fields of the states have keys such as "old.id".
func stepOf(op, name string, fields obj) obj {
	states := map[string]obj{
		"old": {"urn": urnOf(name), "custom": true, "id": "id-" + name, "inputs": obj{"password": planted}},
		"new": {"urn": urnOf(name), "custom": true, "inputs": obj{"password": planted}},
	}
	s := obj{"op": op, "urn": urnOf(name), "oldState": states["old"], "newState": states["new"]}
	for key, value := range fields {
		if which, field, found := strings.Cut(key, "."); found {
			states[which][field] = value
		} else {
			s[key] = value
		}
	}
	return s
}

// replacing returns the fields of a step that these paths cause.
func replacing(paths ...string) obj {
	diff := obj{"harmless": obj{"kind": "update"}}
	for _, path := range paths {
		diff[path] = obj{"kind": "update-replace"}
	}
	return obj{"detailedDiff": diff}
}

func with(a, b obj) obj {
	merged := maps.Clone(a)
	maps.Copy(merged, b)
	return merged
}

func said(severity, name, message string) obj {
	return obj{"severity": severity, "urn": urnOf(name), "message": message + "\n"}
}

// decided is the guard's event for one decision.
func decided(name string, outcome rules.Outcome, property, why string) obj {
	m := explain.Message{Decision: explain.Decision{Outcome: outcome, Property: property, Why: why, Warn: true}}
	return said("info", name, protocol.Event{Messages: []explain.Message{m}}.Encode())
}

func split(entries []obj) (steps, diagnostics []obj, summary map[string]int) {
	summary = map[string]int{"same": 1}
	for _, entry := range entries {
		op, isStep := entry["op"].(string)
		if !isStep {
			diagnostics = append(diagnostics, entry)
			continue
		}
		if op == opReplace && entry["first"] != nil {
			steps = append(steps, with(entry, obj{"op": opDeleteReplaced}))
		}
		steps = append(steps, entry)
		if !strings.Contains(op, "-") {
			summary[op]++
		}
		if op == opReplace && entry["hidden"] == nil {
			steps = append(steps, with(entry, obj{"op": opCreateReplacement}))
		}
	}
	return steps, diagnostics, summary
}

// document returns steps and diagnostics as `pulumi preview --json` prints them.
func document(entries ...obj) string {
	steps, diagnostics, summary := split(entries)
	text, _ := json.MarshalIndent(obj{"steps": steps, "diagnostics": diagnostics, "changeSummary": summary}, "", "    ")
	return string(text) + "\n"
}

// stream returns the same in the streaming form.
func stream(entries ...obj) string {
	var b strings.Builder
	emit := func(key string, payload any) { _ = json.NewEncoder(&b).Encode(obj{"sequence": b.Len(), key: payload}) }
	steps, diagnostics, summary := split(entries)
	emit("preludeEvent", obj{"config": obj{"shop:key": planted}})
	for _, d := range diagnostics {
		emit("diagnosticEvent", d)
	}
	for _, s := range steps {
		diff := obj{}
		detailed, _ := s["detailedDiff"].(obj)
		for path, d := range detailed {
			diff[path] = obj{"diffKind": d.(obj)["kind"]}
		}
		metadata := obj{"op": s["op"], "urn": s["urn"], "old": s["oldState"], "new": s["newState"], "keys": s["replaceReasons"], "detailedDiff": diff}
		metadata["diffs"] = s["diffReasons"]
		emit("resourcePreEvent", obj{"metadata": metadata, "planning": true})
		emit("resOutputsEvent", obj{"metadata": metadata, "planning": true})
	}
	emit("summaryEvent", obj{"resourceChanges": summary, "isPreview": true, "result": "succeeded"})
	emit("cancelEvent", obj{})
	return b.String()
}

func checked(t testing.TB, text string, allow ...string) *Result {
	t.Helper()
	return under(t, "", "", text, allow...)
}

// under is `holdfast check` with rules and a value of HOLDFAST_ALLOW.
func under(t testing.TB, own, variable, text string, allow ...string) *Result {
	t.Helper()
	o := optionsOf(t, own, allow...)
	var err error
	o.ForPlainPulumi = true
	o.AllowedByVariable, err = rules.ParseAllowed(variable)
	require.NoError(t, err)
	p, err := Read(strings.NewReader(text), catalog)
	require.NoError(t, err)
	res, err := p.Check(o)
	require.NoError(t, err)
	return res
}

func optionsOf(t testing.TB, own string, allow ...string) Options {
	list, err := report.ParseAllowList(allow)
	require.NoError(t, err)
	parsed, err := rules.Parse("holdfast.yaml", []byte("rules: ["+own+"]"))
	require.NoError(t, err)
	return Options{Rules: parsed, AllowedByFlags: list}
}

var catalog = rules.CatalogOfFiles(func(provider string) []byte {
	return map[string][]byte{"openstack": []byte(`destructive: ["openstack:compute:Instance#imageId", "openstack:compute:Instance#personalities"]
holdsData: ["openstack:blockstorage:Volume"]
takesAlong: ["openstack:compute:Instance#blockDevices[*].deleteOnTermination"]`)}[provider]
})
