package secrets

import (
	"context"
	"encoding/base64"
	"strings"
	"testing"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// searching has a part in every update, as the guard has in some.
type searching struct{ *cannedProvider }

func (s searching) Update(ctx context.Context, req *pulumirpc.UpdateRequest) (*pulumirpc.UpdateResponse, error) {
	SearchOutputs(ctx)
	return s.cannedProvider.Update(ctx, req)
}

func TestCopiesOfASecretAreMarked(t *testing.T) {
	encoded := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	for name, c := range map[string]struct{ old, given, want string }{
		"the program's, newly secret": {`a: x`, `a: {secret: z}`, `{a: {secret: z}, __inputs: {a: {secret: z}}}`},
		"inside a text":               {`{}`, `a: {secret: swordfish}`, `{b: {secret: "pg://me:swordfish@db"}, c: other}`},
		"the state's, in a list":      {`a: {secret: swordfish}`, `{}`, `b: [one, {secret: SWORDFISH}]`},
		"in a URL":                    {`{}`, `a: {secret: "p@ss word"}`, `{b: {secret: "p%40ss+word"}, c: {secret: "p%40ss%20word"}}`},
		"in JSON":                     {`{}`, `a: {secret: 'a"b<c'}`, `{b: {secret: '["a\"b\u003cc"]'}, c: {secret: '["a\"b<c"]'}}`},
		"in base64, at any offset": {`{}`, `a: {secret: swordfish}`, `b: [{secret: "` + encoded("swordfish!") + `"}, {secret: "` +
			encoded("=swordfish") + `"}, {secret: "` + encoded("a=swordfish\n") + `"}]`},
		"given in base64":          {`{}`, `a: {secret: ` + encoded("swordfish") + `}`, `b: {secret: swordfish}`},
		"in a copy of the object":  {`data: {a: {secret: "1"}}`, `{}`, `{b: {secret: '{"data":{"a":"unseen"}}'}, c: '{"data":{"z":"1"}}'}`},
		"too short to tell":        {`{}`, `a: {secret: "1"}`, `b: 10.0.0.1`},
		"in plain text beforehand": {`b: prod-db`, `{a: {secret: prod}, c: prod-web}`, `{b: prod-db, c: prod-web}`},
	} {
		for _, accepts := range []bool{false, true} {
			t.Run(name, func(t *testing.T) {
				want := withMarks(t, c.want)
				inner := &cannedProvider{answer: onTheWire(t, want)}
				unmarkFields(inner.answer)
				inner.configured.AcceptSecrets = accepts
				engine := engineFor(t, AcceptingSecrets(searching{inner}))
				x := exchange{news: withMarks(t, c.given), oldInputs: withMarks(t, c.old), oldOutputs: withMarks(t, c.old)}
				for _, inner.fails = range []failure{failsPartly, succeeds} {
					got, _ := engineCalls["Update"](t.Context(), engine, x)
					assert.Equal(t, want, got[0])
				}
				if strings.Contains(c.want, "[") && !accepts {
					return // The engine's rule for a refresh marks a list whole.
				}
				// The provider's own calls return the copies in plain text again.
				x.oldOutputs, x.oldInputs = want, x.news
				delete(want, "__inputs")
				delete(inner.answer.Fields, "__inputs")
				engine = engineFor(t, AcceptingSecrets(inner))
				for _, call := range []string{"Update", "Read"} {
					got, err := engineCalls[call](t.Context(), engine, x)
					require.NoError(t, err)
					assert.Equal(t, want, got[len(got)-1], call)
				}
			})
		}
	}
}

func TestAFailedUpdateLeavesSecretWhatTheStoredInputsHaveSo(t *testing.T) {
	inner, old := &cannedProvider{answer: onTheWire(t, withMarks(t, `a: X`))}, withMarks(t, `a: {secret: x}`)
	engine := engineFor(t, AcceptingSecrets(searching{inner}))
	inner.fails = failsPartly
	got, _ := engineCalls["Update"](t.Context(), engine, exchange{news: withMarks(t, `a: z`), oldInputs: old, oldOutputs: old})
	assert.True(t, got[0]["a"].IsSecret(), "the cloud's form of the old secret")
}
