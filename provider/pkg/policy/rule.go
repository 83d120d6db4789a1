package policy

import "github.com/pulumi/pulumi/sdk/v3/go/common/resource"

// A rule is one entry of holdfast.yaml, or a built-in one.
type rule struct {
	resource Selector              // has no property of its own
	property resource.PropertyPath // nil only for deny; may hold wildcards
	when     *condition            // nil if the rule always applies
	then     Outcome
	reason   string
	source   string // file:line of the rule, which is how a decision names it

	resourceSource, propertySource, whenSource string // file:line of each part, for its faults
}

// Rules is a list of rules, in order. The zero value holds none.
type Rules struct {
	list []rule
}

// Declarations is what a provider says about its own resources. The zero value declares nothing.
type Declarations struct {
	locators    []Selector // type#property: only says where to look
	global      []Selector // type: the same object under every locator
	chosenIDs   []Selector // type, or type#property if only when that input is set: the ID may exist elsewhere too
	identity    []Selector // type#property: Update addresses the object by it
	destructive []Selector // type#property: Update applies it by wiping data
	blank       []Selector // type#property: Read empties it when the thing that it names is gone
	rules       Rules

	identityInID bool     // an input whose value is part of the ID is identity too
	placeholders []string // what Read stores in a blank output, if not an empty value
}
