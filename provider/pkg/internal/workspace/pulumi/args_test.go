package pulumi

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func parsed(line string) Args {
	environ, words, _ := strings.Cut(line, "pulumi ")
	return ParseArgs(strings.Fields(words), strings.Fields(strings.ReplaceAll(environ, "$", OptionPrefix)))
}

func TestWhatTheArgumentsSay(t *testing.T) {
	for line, want := range map[string]struct {
		command, stack             string
		destroysAll, ignoreProtect bool
	}{
		"pulumi up --yes --show-sames":                         {command: "up"},
		"pulumi update --stack acme/app/prod":                  {command: "up", stack: "acme/app/prod"},
		"pulumi up -ys prod -m destroy":                        {command: "up", stack: "prod"},
		"pulumi config set mode down":                          {command: "config"},
		"pulumi -C destroy --unknown down preview":             {command: "preview"},
		"pulumi --non-interactive destroy --stack=prod":        {"destroy", "prod", true, false},
		"pulumi down -sprod --ignore-protect":                  {"destroy", "prod", true, true},
		"pulumi destroy -yt **::db":                            {command: "destroy"},
		"pulumi destroy --exclude-protected --stack prod":      {command: "destroy", stack: "prod"},
		"pulumi destroy --exclude-protected=false":             {command: "destroy", destroysAll: true},
		"$EXCLUDE=**::db $STACK=prod pulumi destroy":           {command: "destroy", stack: "prod"},
		"$IGNORE_PROTECT=tRuE $STACK=prod pulumi up -s dev":    {"up", "dev", false, true},
		"$IGNORE_PROTECT=1 pulumi up --ignore-protect=false":   {command: "up"},
		"$IGNORE_PROTECT=t pulumi up -m --ignore-protect=true": {command: "up"},
	} {
		a := parsed(line)
		assert.Equal(t, []any{want.command, want.stack, want.destroysAll, want.ignoreProtect},
			[]any{a.Command, a.LastValue("stack"), a.IsFullDestroy(), a.IsOn(IgnoreProtect)}, line)
	}
}

func TestWhatTheFlagsLetARunDelete(t *testing.T) {
	for line, want := range map[string]bool{
		"pulumi up": true, "pulumi up -t **::a#b": true, "pulumi up -t **::c": false, "pulumi up -t **::c --target-dependents": true,
		"pulumi up --exclude **::a*": false, "pulumi up --exclude *::a*": true, "$TARGET=**::c,**::a* pulumi up": true,
		"$EXCLUDE=**::a* pulumi up --exclude **::c": true,
	} {
		assert.Equal(t, want, parsed(line).MayDelete("urn:pulumi:s::p::x:y:Z::a#b"), line)
	}
}
