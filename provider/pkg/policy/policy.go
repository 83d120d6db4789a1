package policy

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// Config says which provider a [Policy] is for, and where its settings come from.
type Config struct {
	// Provider is the package name, such as azure-native.
	Provider     string
	Declarations Declarations
	// Installed is set if the provider's author had no part in the declarations. Unless they list its
	// identity properties, the hatch then takes only the properties that a selector names.
	Installed bool
	// Updatable reports whether a type has an Update at all. If nil, every type is taken to have one.
	Updatable func(token string) bool
	// InSet reports whether a type's output lies in a set, which a Pulumi schema does not say. It may be nil.
	InSet func(token string, path resource.PropertyPath) bool
	// Getenv reads a variable, and Dir is where the search for Pulumi.yaml starts.
	Getenv func(string) string
	Dir    string
	// Schema returns the provider's Pulumi schema. It is called only if there are names to check.
	// If it returns nothing, names go unchecked.
	Schema func() ([]byte, error)
}

// A Policy is the settings, rules and declarations of one run, for one provider.
// It is safe for concurrent use.
type Policy struct {
	config Config
	settings
	index  ruleIndex
	schema func() (*packageSchema, error)
}

// Load reads the variables and the rules file, and checks them against the provider's schema.
func Load(config Config) (*Policy, error) {
	s, settingsErr := readSettings(config.Provider, config.Getenv)
	rules, rulesErr := loadRules(strings.TrimSpace(config.Getenv(rulesVariable)), config.Dir)
	if err := errors.Join(settingsErr, rulesErr); err != nil {
		return nil, err
	}
	p := &Policy{config: config, settings: s}
	p.index.init(slices.Concat(rules.list, config.Declarations.rules.list))
	p.schema = sync.OnceValues(func() (*packageSchema, error) {
		data, err := config.Schema()
		if err != nil {
			return nil, fmt.Errorf("rules and selectors cannot be checked without the schema of %s: %w", config.Provider, err)
		}
		if len(data) == 0 {
			return &packageSchema{}, nil
		}
		return parseSchema(data)
	})
	return p, p.checkNames(rules)
}

// ReadTimeout is how long one look at the cloud may take.
func (p *Policy) ReadTimeout() time.Duration { return p.readTimeout }

func (p *Policy) scopes() []scope { return []scope{p.hatch, p.deny, p.adopt} }

// checkNames stops a rule or a selector that can never match, since it would protect nothing.
func (p *Policy) checkNames(rules Rules) error {
	// Large providers take a second to hand over their schema.
	mentions := func(s Selector) bool { return strings.Contains(strings.ToLower(s.pattern), p.config.Provider+":") }
	needed := slices.ContainsFunc(rules.list, func(r rule) bool { return mentions(r.resource) }) ||
		slices.ContainsFunc(p.scopes(), func(s scope) bool { return slices.ContainsFunc(s.selectors, mentions) })
	if !needed {
		return nil
	}
	schema, err := p.schema()
	if err != nil {
		return err
	}
	faults := []error{rules.check(schema)}
	for _, s := range p.scopes() {
		for _, selector := range s.selectors {
			if err := schema.checkSelector(selector); err != nil {
				faults = append(faults, fmt.Errorf("%s: %w", s.variable, err))
			}
		}
	}
	return errors.Join(faults...)
}

// checkResource checks the properties of the rules and selectors that pick the resource by its name.
// Their type is not known until they meet it.
func (p *Policy) checkResource(urn resource.URN, rules []*rule) error {
	check := func(source string, selector Selector, property resource.PropertyPath) error {
		if property == nil || !selector.namesOne() || !selector.Matches(urn) {
			return nil
		}
		schema, err := p.schema()
		if err != nil {
			return err
		}
		if err := schema.checkProperty(string(urn.Type()), property); err != nil {
			return fmt.Errorf("%s: %w (if %q was meant for another resource of this name, add its type, as in **:Type::name)",
				source, err, selector.pattern)
		}
		return nil
	}
	var faults []error
	for _, r := range rules {
		err := check(r.propertySource, r.resource, r.property)
		if err == nil && r.when != nil && r.resource.namesOne() {
			err = p.checkConditionOn(urn, r)
		}
		faults = append(faults, err)
	}
	for _, s := range p.scopes() {
		for _, selector := range s.selectors {
			faults = append(faults, check(s.variable, selector, selector.property))
		}
	}
	return errors.Join(faults...)
}

func (p *Policy) checkConditionOn(urn resource.URN, r *rule) error {
	schema, err := p.schema()
	if err != nil {
		return err
	}
	token := string(urn.Type())
	if _, known := schema.Resources[token]; !known {
		return nil
	}
	if err := errors.Join(schema.checkCondition(*r, token, []string{token})...); err != nil {
		return fmt.Errorf("%s: %w", r.whenSource, err)
	}
	return nil
}
