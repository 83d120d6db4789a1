package rules

import (
	"crypto/sha256"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/condition"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/prose"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

var (
	ProviderNamePattern = regexp.MustCompile(`^[\w.-]+$`)

	ruleKeys     = []string{"resource", "property", "when", "then", "run", "timeout", "reason"}
	ruleOutcomes = []string{string(Same), string(Keep), string(Update), string(Replace), string(Deny), string(Protect), string(Allow), string(Backup)}
)

// Parse reads the content of a holdfast.yaml. The error lists every fault, one a line, each
// starting with name and a line number.
func Parse(name string, data []byte) (Rules, error) {
	r := newReader(name)
	fields := r.document(data, []string{"rules", "exempt", "extends"})
	rules := r.rules(fields["rules"])
	for _, item := range r.items(fields["extends"], "extends") {
		path, _ := r.code(item, "an entry of extends")
		rules.extends = append(rules.extends, extension{path, r.source(item.line)})
	}
	rules.HasNoRulesOrExtends, rules.bytes, rules.values = fields["rules"] == nil && rules.extends == nil, len(data), r.weight
	for _, item := range r.items(fields["exempt"], "exempt") {
		name, ok := r.code(item, "an entry of exempt")
		rules.Exempt = append(rules.Exempt, name)
		if ok && !ProviderNamePattern.MatchString(name) {
			r.failf(item.line, "an entry of exempt is the name of one provider's plugin, such as aws, and %.80q is not", name)
		}
	}
	if err := r.err(); err != nil {
		return Rules{}, err
	}
	rules.sum = sha256.Sum256(data)
	return rules, nil
}

func (r *reader) rules(n *yamlNode) Rules {
	var rules Rules
	for _, item := range r.items(n, "rules") {
		if !r.full() && r.expect(item, yamlMapping, "a rule") {
			parsed := r.rule(item)
			parsed.Order = len(rules.list)
			rules.list = append(rules.list, parsed)
		}
	}
	return rules
}

func (r *reader) rule(n *yamlNode) Rule {
	keys := ruleKeys
	if r.declarations {
		keys = append(slices.Clip(keys), "warn")
	}
	fields := r.fields(n.entries, keys)
	parsed := Rule{Source: r.source(n.line)}
	selected := false
	if field := fields["resource"]; field == nil {
		r.failf(n.line, "the rule has no resource; add one, such as resource: openstack:networking/port:Port")
	} else {
		parsed.Resource, selected = r.selector(field, "resource")
		parsed.Property, parsed.Resource = parsed.Resource.Property(), parsed.Resource.WithProperty(nil)
		parsed.resourceSource, parsed.propertySource = r.source(field.line), r.source(field.line)
		r.checkKeys(field, parsed.Property)
	}
	if field := fields["property"]; field != nil {
		if parsed.Property != nil {
			r.failf(field.line, "the property is named both here and after the # in resource; keep one")
		}
		parsed.Property, parsed.propertySource = r.property(field), r.source(field.line)
		r.checkKeys(field, parsed.Property)
	}
	if field := fields["when"]; field != nil {
		parsed.when, parsed.whenSource = r.condition(field), r.source(field.line)
	}
	if field := fields["then"]; field == nil {
		r.failf(n.line, "the rule has no then; add one of %s", strings.Join(ruleOutcomes, ", "))
	} else {
		parsed.Then = r.outcome(field)
	}
	parsed.Reason = r.oneLineReason(fields["reason"])
	if field := fields["warn"]; field != nil {
		parsed.Warn = r.boolean(field, "warn")
	} else {
		parsed.Warn = parsed.Then == Same && parsed.when == nil && !r.declarations
	}
	r.recipe(&parsed, fields["run"], fields["timeout"])
	switch named := parsed.Property != nil || fields["property"] != nil; {
	case named && parsed.Then == Protect:
		r.failf(n.line, "a protect rule is for the whole resource; remove the property, or use deny")
	case parsed.Then == Backup && named, parsed.Then == Backup && fields["run"] == nil:
		r.failf(n.line, "a backup rule takes no property, and needs a command, as in run: [./scripts/dump]")
	case parsed.Then == Backup && parsed.Conditional() && parsed.when.ReadsTheChange():
		r.failf(n.line, "a backup rule is for the whole resource, so its condition has olds and news, and no old or new")
	case parsed.Then != Backup && selected && !named && parsed.Then != "" && !parsed.refuses() && !parsed.Allows():
		r.failf(n.line, "a rule with `then: %s` needs a property; only deny, protect, allow and backup can go without", parsed.Then)
	}
	return parsed
}

func (r *reader) oneLineReason(n *yamlNode) string {
	if n == nil || n.kind == yamlNull || !r.expect(n, yamlText, "reason") {
		return ""
	}
	return strings.Join(strings.Fields(n.text), " ")
}

// code returns text that has to be exact. An empty value is a fault: read as an absent key, it
// would widen the rule.
func (r *reader) code(n *yamlNode, what string) (string, bool) {
	text := strings.TrimSpace(n.text)
	first, _ := utf8.DecodeRuneInString(text)
	switch {
	case n.kind == yamlNull, n.kind == yamlText && text == "":
		r.failf(n.line, "%s is empty; give it a value, or remove it", what)
	case !r.expect(n, yamlText, what):
	case strings.ContainsRune(text, utf8.RuneError):
		r.failf(n.line, "%s holds bytes that are not UTF-8; save the file as UTF-8", what)
	case strings.ContainsRune(prose.CurlyQuotes, first):
		r.failf(n.line, "%s starts with a curly quote; use straight quotes", what)
	default:
		return text, true
	}
	return "", false
}

func (r *reader) selector(n *yamlNode, what string) (Selector, bool) {
	text, ok := r.code(n, what)
	if !ok {
		return Selector{}, false
	}
	// Read as one selector, "**::a, **::b" would match neither.
	pattern, _, _ := strings.Cut(text, "#")
	if _, rest, _ := strings.Cut(pattern, ","); strings.Contains(rest, ":") {
		r.failf(n.line, "%s takes one selector; write one entry for each, or \\x2c for a comma in a name", what)
		return Selector{}, false
	}
	sel, err := ParseSelector(text)
	if err != nil {
		r.failf(n.line, "%v", err)
	}
	return sel, err == nil
}

func (r *reader) property(n *yamlNode) resource.PropertyPath {
	text, ok := r.code(n, "property")
	if !ok {
		return nil
	}
	if len(text) > maxPropertyBytes {
		r.failf(n.line, "a property is limited to %d bytes", maxPropertyBytes)
		return nil
	}
	path, err := values.ParsePath(text)
	if err != nil {
		r.failf(n.line, `%v; write it like fixedIps[*].subnetId or tags["a.b"]`, err)
	}
	return path
}

// checkKeys refuses a key that was meant as a pattern or a quotation. Any key is valid in a map, so no
// schema would catch it. In brackets and double quotes, a key is taken as written.
func (r *reader) checkKeys(n *yamlNode, path resource.PropertyPath) {
	for _, step := range path {
		switch key, _ := step.(string); {
		case key == values.Wildcard || strings.Contains(n.text, `["`+strings.ReplaceAll(key, `"`, `\"`)+`"]`):
		case strings.Contains(key, values.Wildcard):
			r.failf(n.line, "in a property, * stands only for a whole key or index, so %q is no pattern; "+
				"name each key in a rule of its own, or write [%[1]q] if that is the key", key)
		case strings.ContainsAny(key, `'"`+prose.CurlyQuotes):
			r.failf(n.line, `the quotes in %q would be part of the key; write a key like tags.a or tags["a.b"]`, key)
		}
	}
}

func (r *reader) condition(n *yamlNode) *condition.Condition {
	text, ok := r.code(n, "when")
	if !ok {
		return nil
	}
	if len(text) > condition.MaxBytes {
		r.failf(n.line, "a condition is limited to %d bytes", condition.MaxBytes)
		return nil
	}
	c := r.conditions[text]
	if c == nil {
		c = condition.New(text)
		r.conditions[text] = c
	}
	if !r.declarations {
		if err := c.Check(); err != nil {
			r.failf(n.line, "%v", err)
		}
	}
	return c
}

func (r *reader) outcome(n *yamlNode) Outcome {
	text, ok := r.code(n, "then")
	if ok && !slices.Contains(ruleOutcomes, text) {
		r.failf(n.line, "then cannot be %q%s", text, prose.HintOrChoices(text, ruleOutcomes))
		return ""
	}
	return Outcome(text)
}

func (r *reader) recipe(parsed *Rule, run, timeout *yamlNode) {
	switch {
	case run == nil && timeout != nil:
		r.failf(timeout.line, "timeout is the limit on a command; add run, or remove it")
	case run == nil:
	case r.declarations:
		r.failf(run.line, "only a user's own rules may run a command")
	case parsed.Then != "" && parsed.Then != Update && parsed.Then != Backup:
		r.failf(run.line, "run goes only with then: update or backup, and this rule has then: %s", parsed.Then)
	case run.kind == yamlText:
		r.failf(run.line, "run must be a list of a command and its arguments, as in [./script, --fast]; for a shell, write [sh, -c, '...']")
	default:
		parsed.Run = r.command(run)
	}
	if run == nil || timeout == nil {
		return
	}
	if text, ok := r.code(timeout, "timeout"); ok {
		var err error
		if parsed.Timeout, err = time.ParseDuration(text); err != nil || parsed.Timeout <= 0 {
			r.failf(timeout.line, "timeout must be a time such as 30s or 5m, not %.80q", text)
		}
	}
}

func (r *reader) command(n *yamlNode) []string {
	emptyList := n.kind == yamlList && len(n.items) == 0
	if n.kind == yamlNull || emptyList {
		r.failf(n.line, "run is empty; give it a command, or remove it")
	}
	var words []string
	for i, item := range r.items(n, "run") {
		if i == 0 {
			program, _ := r.code(item, "the command")
			words = append(words, program)
		} else if r.expect(item, yamlText, "an argument") {
			words = append(words, item.text)
		}
	}
	return words
}
