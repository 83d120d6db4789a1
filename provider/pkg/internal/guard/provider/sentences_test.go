package provider_test

import (
	"os"
	"regexp"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/loss"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/protocol"
)

var (
	decisionLine = regexp.MustCompile(`holdfast: (unchanged|same|stale|address|adopted|keep|unproven|update|deny|replace|destructive) ` +
		`((?:\["(?:[^"\\\n]|\\.)*"\]|[^\s:])+): (.*)`)
	alsoRefused = regexp.MustCompile(` Also refused: (\S+)\.`)
)

// decisionsIn reads what a user is shown, or the command is sent.
func decisionsIn(text string) (found []explain.Decision) {
	if event, _ := protocol.DecodeEventOrNil(text); event != nil {
		for _, m := range event.Messages {
			found = append(found, m.Decision)
		}
	}
	for _, m := range decisionLine.FindAllStringSubmatch(text, -1) {
		found = append(found, explain.Decision{Outcome: rules.Outcome(m[1]), Property: strings.Replace(m[2], "(resource)", "__meta", 1), Why: m[3]})
	}
	for _, m := range alsoRefused.FindAllStringSubmatch(text, -1) {
		found = append(found, explain.Decision{Outcome: rules.Deny, Property: m[1]})
	}
	return found
}

// asked returns the variable by which the command makes a request.
func asked(t require.TestingT, dir string, request protocol.Request) env {
	require.NoError(t, os.MkdirAll(dir, 0o700))
	variable, _, err := request.WriteFile(dir)
	require.NoError(t, err)
	name, value, _ := strings.Cut(variable, "=")
	return env{name: value}
}

func approving(a loss.Approval, urns ...resource.URN) protocol.Request {
	request := protocol.Request{Phase: protocol.Update, Approved: loss.Approvals{}}
	for _, urn := range urns {
		a.ShownAsProtected = true
		request.Approved[urn] = append(request.Approved[urn], a)
	}
	return request
}
