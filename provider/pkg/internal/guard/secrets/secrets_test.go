package secrets

import (
	"context"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/structpb"
	"gopkg.in/yaml.v3"
)

// withMarks reads YAML in which {secret: x} is a secret.
func withMarks(t *testing.T, text string) resource.PropertyMap {
	t.Helper()
	var document map[string]any
	require.NoError(t, yaml.Unmarshal([]byte(text), &document))
	var secrets func(any) (resource.PropertyValue, bool)
	secrets = func(v any) (resource.PropertyValue, bool) {
		m, _ := v.(map[string]any)
		inner, ok := m["secret"]
		if !ok {
			return resource.PropertyValue{}, false
		}
		return resource.MakeSecret(resource.NewPropertyValueRepl(inner, nil, secrets)), true
	}
	return resource.NewPropertyMapFromMapRepl(document, nil, secrets)
}

func onTheWire(t require.TestingT, m resource.PropertyMap) *structpb.Struct {
	s, err := plugin.MarshalProperties(m, plugin.MarshalOptions{KeepSecrets: true, KeepUnknowns: true, PropagateNil: true})
	require.NoError(t, err)
	return s
}

func TestAnOldSecretKeepsItsMark(t *testing.T) {
	inner := &cannedProvider{}
	engine := engineFor(t, AcceptingSecrets(inner))
	for name, c := range map[string]struct{ old, given, answer, want string }{
		"kept":                   {`a: {secret: x}`, `a: z`, `a: x`, `a: {secret: x}`},
		"no longer set":          {`a: {secret: x}`, `{}`, `a: x`, `a: {secret: x}`},
		"changed":                {`a: {secret: x}`, `a: z`, `a: z`, `a: z`},
		"now given in plain":     {`a: {secret: x}`, `a: x`, `a: x`, `a: x`},
		"given for another":      {`a: {secret: x}`, `{a: z, b: x}`, `{a: x, b: x}`, `{a: {secret: x}, b: x}`},
		"another property's too": {`{a: {secret: 80}, b: 80}`, `{}`, `{a: 80, b: 80}`, `{a: {secret: 80}, b: 80}`},
		"in a map":               {`a: {k: {secret: x}, l: v}`, `a: {k: z}`, `a: {k: x, l: v}`, `a: {k: {secret: x}, l: v}`},
		"from a secret map":      {`a: {secret: {k: x, l: v}}`, `a: {k: z, l: w}`, `a: {k: x, l: w}`, `a: {k: {secret: x}, l: w}`},
		"a secret map, whole":    {`a: {secret: {k: x}}`, `a: {l: z}`, `a: {k: x}`, `a: {secret: {k: x}}`},
		"moved in a list":        {`a: {secret: [{k: x}, {k: v}]}`, `a: [{k: v}]`, `a: [{k: v}, {k: x, l: w}]`, `a: [{k: v}, {k: {secret: x}, l: w}]`},
		"a block now given in plain": {
			`a: {secret: {k: x, l: null, __defaults: [m]}}`, `a: {k: x}`, `a: {k: x, l: null, __defaults: [m]}`, `a: {k: x, l: null, __defaults: [m]}`,
		},
	} {
		for _, call := range []string{"Check", "Update", "Read"} {
			t.Run(name+"/"+call, func(t *testing.T) {
				x := exchange{news: withMarks(t, c.given), oldInputs: withMarks(t, c.old), oldOutputs: withMarks(t, c.old)}
				if call == "Read" {
					x.oldInputs = x.news
				}
				for _, inner.fails = range []failure{succeeds, failsPartly} {
					if call == "Check" && inner.fails == failsPartly {
						continue
					}
					inner.answer = onTheWire(t, withMarks(t, c.answer))
					got, _ := engineCalls[call](t.Context(), engine, x)
					assert.Equal(t, withMarks(t, c.want), got[0])
				}
			})
		}
	}
}

// A handshaker says one thing in the handshake and the other in Configure.
type handshaker struct{ cannedProvider }

func (h *handshaker) Handshake(context.Context, *pulumirpc.ProviderHandshakeRequest) (*pulumirpc.ProviderHandshakeResponse, error) {
	return &pulumirpc.ProviderHandshakeResponse{AcceptSecrets: !h.configured.GetAcceptSecrets(), AcceptResources: true}, nil
}

func TestTheHandshakeDecidesWhetherMarksComeOff(t *testing.T) {
	for _, accepts := range []bool{false, true} {
		inner := &handshaker{}
		inner.configured.AcceptSecrets = !accepts
		preserver := AcceptingSecrets(inner)
		shaken, err := preserver.Handshake(t.Context(), &pulumirpc.ProviderHandshakeRequest{})
		require.NoError(t, err)
		assert.True(t, shaken.GetAcceptSecrets() && shaken.GetAcceptResources())
		_, err = preserver.Configure(t.Context(), &pulumirpc.ConfigureRequest{})
		require.NoError(t, err)
		assert.Equal(t, !accepts, inner.configured.GetAcceptSecrets(), "the guard reads the provider's answer later")

		_, err = preserver.Create(t.Context(), &pulumirpc.CreateRequest{Properties: onTheWire(t, withMarks(t, `a: {secret: x}`))})
		require.NoError(t, err)
		assert.Equal(t, accepts, hasSecrets(inner.got.(*pulumirpc.CreateRequest).GetProperties()))
	}
}

func TestComponentsNeedAProviderThatAcceptsSecrets(t *testing.T) {
	for _, accepts := range []bool{false, true} {
		inner := &cannedProvider{}
		inner.configured.AcceptSecrets = accepts
		preserver := AcceptingSecrets(inner)
		_, err := preserver.Configure(t.Context(), &pulumirpc.ConfigureRequest{})
		require.NoError(t, err)
		_, err = preserver.Construct(t.Context(), &pulumirpc.ConstructRequest{})
		assert.Equal(t, accepts, err == nil)
		assert.Equal(t, accepts, inner.got != nil)
	}
}

func TestARequestWithoutSecretsIsNotCopied(t *testing.T) {
	bag := onTheWire(t, withMarks(t, `{a: x, b: [{c: 1}, {d: {e: [f]}}]}`))
	inner := &cannedProvider{answer: bag}
	preserver := AcceptingSecrets(inner)
	_, err := preserver.Configure(t.Context(), &pulumirpc.ConfigureRequest{})
	require.NoError(t, err)

	req := &pulumirpc.CheckRequest{Olds: bag, News: bag}
	resp, err := preserver.Check(t.Context(), req)
	require.NoError(t, err)
	assert.Same(t, req, inner.got)
	assert.Same(t, bag, resp.GetInputs())
	assert.Zero(t, testing.AllocsPerRun(10, func() { hasSecrets(bag) }))
}
