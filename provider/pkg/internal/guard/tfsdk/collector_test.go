package tfsdk

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheUsersCollectorSettingsStand(t *testing.T) {
	for _, variable := range []string{"GOGC", "GOMEMLIMIT", "OTHER"} {
		t.Setenv("GOGC", "")
		t.Setenv("GOMEMLIMIT", "")
		t.Setenv(variable, "off")
		ballast = nil
		PaceCollector()
		assert.Equal(t, variable == "OTHER", ballast != nil, variable)
	}
}
