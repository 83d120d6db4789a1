package teamtest

import "testing"

func TestAGuardedProviderWarnsOfAnUnguardedOne(t *testing.T) {
	t.Parallel()
	const warning = "the provider other is not guarded"
	c := deployed(t)
	c.init()
	c.Install("other", "1.0.0", native(t))
	c.Edit("  db:", `  late: {type: "other:index:Store", properties: {tier: cold}}`+"\n  db:")
	c.Pulumi("preview").Succeeds().SaysOnce(warning).NeverSays("provider native")
	c.status(2).Says("other: unguarded", "native@1.0.0: guarded", "1 provider not guarded")

	exempt := c.with("HOLDFAST_EXEMPT=other")
	exempt.Pulumi("preview").Succeeds().NeverSays(warning)
	exempt.status(0).Says("other: exempt")
	c.underRun().Pulumi("preview").Succeeds().NeverSays("not guarded")
	c.init()
	c.Pulumi("preview").Succeeds().NeverSays("not guarded")
}
