package teamtest

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestStatusNamesARuleThatMatchesNothing(t *testing.T) {
	t.Parallel()
	c := deployed(t)
	c.init()
	c.Rules(`rules:
  - {resource: "**::db#tier", then: update, run: [touch, ran]}
  - {resource: "native:index:Stoer", then: protect}
`)
	c.status(2).Says("did you mean native:index:Store?", "1 rule matching nothing")

	// The variables that set the CLI's flags choose the project, but must not send the export to a file.
	elsewhere := c.with("PULUMI_OPTION_CWD="+c.Dir, "PULUMI_OPTION_FILE=ran")
	elsewhere.Dir = t.TempDir()
	assert.JSONEq(t, `{
		"status": "blocked",
		"providers": [{"name": "native", "version": "1.0.0", "state": "guarded", "detail": "by the shim in .holdfast/native@1.0.0"}],
		"rules": [
			{"source": "holdfast.yaml:2", "selector": "**::db#tier", "then": "update", "matches": 1,
			 "examples": ["urn:pulumi:test::app::native:index:Store::db"]},
			{"source": "holdfast.yaml:3", "selector": "native:index:Stoer", "then": "protect", "matches": 0, "examples": [],
			 "nearest": "native:index:Store"}
		],
		"resources": []
	}`, elsewhere.holdfast("status", "--format", "json").Stdout)
	assert.NoFileExists(t, filepath.Join(c.Dir, "ran"))

	c.holdfast("status", "--stack", "prod", "--format", "json").Fails().Says(`"status": "failed"`, "prod")
}
