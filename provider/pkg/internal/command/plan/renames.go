package plan

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/report"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/loss"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

const maxPairsBeforeNamesOnly = 250_000

type Rename struct {
	From, To       resource.URN
	namesAreUnique bool
}

func (r Rename) String() string {
	if r.namesAreUnique {
		return r.From.Name() + "=" + r.To.Name()
	}
	return string(r.From) + "=" + string(r.To)
}

func (r *Result) LikelyRenames() []Rename {
	var all []Rename
	for _, c := range r.Changes {
		if c.RenamedTo != "" && c.needsApproval() && c.RenamedTo.Type() == c.URN.Type() {
			all = append(all, Rename{c.URN, c.RenamedTo, r.names.isUnique(c.URN) && r.names.isUnique(c.RenamedTo)})
		}
	}
	return all
}

type renameCandidate struct {
	*stack.Resource
	values map[string]bool
}

func candidateOf(r *stack.Resource) renameCandidate {
	c := renameCandidate{r, map[string]bool{}}
	for at, v := range values.Leaves(resource.NewProperty(r.Inputs.Map())) {
		if !v.IsNull() && !v.ContainsUnknowns() {
			c.values[at+"="+v.String()] = true
		}
	}
	return c
}

// changedCloudName returns the input by which the two have other names in the cloud, or "". That is their name, or any
// that the old one's ID is made from. A name that Pulumi has made up would stay under an alias.
func changedCloudName(old, now *stack.Resource) string {
	before, after := old.Inputs.Map(), now.Inputs.Map()
	paths := []resource.PropertyPath{{"name"}, {"metadata", "name"}, {"metadata", "namespace"}}
	for _, key := range before.StableKeys() {
		if rules.IsPartOfID(old.ID, before[key]) {
			paths = append(paths, resource.PropertyPath{string(key)})
		}
	}
	for _, path := range paths {
		was, is := values.Plain(values.Get(before, path)), values.Plain(values.Get(after, path))
		differs := was.IsString() && is.IsString() && was != is
		madeUp := differs && isAutoName(old, was) && isAutoName(now, is)
		if differs && !madeUp {
			return values.PathString(path)
		}
	}
	return ""
}

func isAutoName(r *stack.Resource, name resource.PropertyValue) bool {
	inputs := r.Inputs.Map()
	marked := !values.Get(inputs, resource.PropertyPath{"metadata", "annotations", "pulumi.com/autonamed"}).IsNull()
	for key, v := range inputs {
		defaulted := values.Equal(v, name) && values.IsProviderDefault(inputs, resource.PropertyPath{string(key)})
		marked = marked || defaulted
	}
	suffix, named := strings.CutPrefix(name.StringValue(), r.URN.Name())
	suffixed := named && randomSuffix.MatchString(suffix)
	return marked || suffixed
}

var randomSuffix = regexp.MustCompile(`^[-_]?[0-9a-f]{7,8}$`)

func (a *assessor) notesOnRenamedObjects() (notes []report.Line) {
	for _, s := range a.steps {
		if changes := s.Op == opUpdate || s.Op == opReplace; !changes || s.oldObject().urn == s.URN {
			continue
		}
		if input := changedCloudName(s.Old, s.New); input != "" {
			notes = append(notes, report.Say("%s takes over the object of %s, with all that is in it, and its name in the cloud changes too (%s).",
				s.URN.Name(), s.oldObject().urn.Name(), input))
		}
	}
	return notes
}

// findRenames pairs each deletion with the creation that is most like it. Where two are as like, it does not guess.
func (p *Preview) findRenames(changes []*change) {
	if !slices.ContainsFunc(changes, func(c *change) bool { return c.Action == opDelete }) {
		return
	}
	deleted, created, byName := map[tokens.Type][]renameCandidate{}, map[tokens.Type][]renameCandidate{}, map[string][]*stack.Resource{}
	for _, s := range p.steps {
		switch token := s.URN.Type(); s.Op {
		case opDelete:
			deleted[token] = append(deleted[token], candidateOf(s.Old))
		case opCreate:
			created[token] = append(created[token], candidateOf(s.New))
			byName[s.URN.Name()] = append(byName[s.URN.Name()], s.New)
		}
	}
	became, taken := map[resource.URN]resource.URN{}, map[resource.URN]bool{}
	for token, old := range deleted {
		pair(old, created[token], became, taken)
	}
	for _, c := range changes {
		if c.Action != opDelete || c.isOldHalfOfEarlierRun {
			continue
		}
		c.RenamedTo = became[c.URN]
		// A resource may also keep its name, and get another type of its package.
		if namesakes := byName[c.Name]; c.RenamedTo == "" && len(namesakes) == 1 && !taken[namesakes[0].URN] &&
			namesakes[0].Family() == c.stored.Family() && changedCloudName(c.stored, namesakes[0]) == "" {
			c.RenamedTo = namesakes[0].URN
		}
	}
}

// likeness scores a deleted and a created resource as one that was renamed, or returns 0. pairs is how many there are to
// choose from.
func likeness(old, now renameCandidate, pairs int) float64 {
	moved := old.URN.Name() == now.URN.Name()
	// Any two dynamic resources have one type, and most of their inputs in common.
	onlyByName := pairs > maxPairsBeforeNamesOnly || stack.IsDynamic(old.URN)
	if onlyByName && !moved {
		return 0
	}
	shared := 0
	for value := range old.values {
		if now.values[value] {
			shared++
		}
	}
	sharesHalf := shared > 0 && 2*shared >= min(len(old.values), len(now.values))
	if plausible := moved || pairs == 1 || sharesHalf; !plausible || changedCloudName(old.Resource, now.Resource) != "" {
		return 0
	}
	// The inputs decide, and the names only between equals.
	return float64(2*shared+1)/float64(len(old.values)+len(now.values)+1) + levenshtein.Similarity(old.URN.Name(), now.URN.Name(), nil)/1e6
}

func pair(deleted, created []renameCandidate, became map[resource.URN]resource.URN, taken map[resource.URN]bool) {
	type match struct {
		from, to resource.URN
		score    float64
	}
	var matches []match
	for _, old := range deleted {
		for _, now := range created {
			if score := likeness(old, now, len(deleted)*len(created)); score > 0 {
				matches = append(matches, match{old.URN, now.URN, score})
			}
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.score, a.score) })
	for len(matches) > 0 {
		equals := slices.IndexFunc(matches, func(m match) bool { return m.score < matches[0].score })
		if equals < 0 {
			equals = len(matches)
		}
		open, count := slices.DeleteFunc(matches[:equals], func(m match) bool { return taken[m.from] || taken[m.to] }), map[resource.URN]int{}
		for _, m := range open {
			count[m.from]++
			count[m.to]++
		}
		for _, m := range open {
			taken[m.from], taken[m.to] = true, true
			if count[m.from] == 1 && count[m.to] == 1 {
				became[m.from] = m.to
			}
		}
		matches = matches[equals:]
	}
}

func splitsAtEachEquals(text string) (all [][2]string) {
	for i := range len(text) {
		if text[i] == '=' {
			all = append(all, [2]string{text[:i], text[i+1:]})
		}
	}
	return all
}

func isCalled(urn resource.URN, name string) bool { return string(urn) == name || urn.Name() == name }

// Aliases reads values of --rename before the preview. It returns the old URNs for each new name or URN, of which the
// program's shim gives a resource the one of its own type.
func Aliases(texts []string, stored []*stack.Resource) (map[string][]resource.URN, error) {
	aliases := map[string][]resource.URN{}
	for _, text := range texts {
		for _, split := range splitsAtEachEquals(text) {
			for _, r := range stored {
				if r.IsOldHalf || !isCalled(r.URN, split[0]) {
					continue
				}
				if slices.ContainsFunc(aliases[split[1]], func(other resource.URN) bool { return other.Type() == r.URN.Type() }) {
					return nil, fmt.Errorf("--rename %s fits more than one pair; give URNs, as in %s=%s", text, r.URN, split[1])
				}
				aliases[split[1]] = append(aliases[split[1]], r.URN)
			}
		}
	}
	return aliases, nil
}

func (p *Preview) Renamed(texts []string) (renames []Rename, err error) {
	for _, text := range texts {
		var fits []Rename
		fault := "fits nothing: it takes OLD=NEW, where this run would delete OLD and create NEW"
		for _, split := range splitsAtEachEquals(text) {
			var from, to resource.URN
			for _, s := range p.steps {
				isOld, isNew := isCalled(s.oldObject().urn, split[0]), isCalled(s.URN, split[1])
				switch {
				case isOld && isNew && s.oldObject().urn != s.URN:
					fits = append(fits, Rename{From: s.oldObject().urn, To: s.URN})
				case isOld && s.Op == opDelete:
					from = s.URN
				case isNew && s.Op == opCreate:
					to = s.URN
				}
			}
			switch {
			case from == "" || to == "":
			case from.Type() != to.Type():
				fault = fmt.Sprintf("joins different types, %s and %s", from.Type(), to.Type())
			default:
				fault = "needs the shim of the program, so nothing was changed; run `holdfast init`, or add the alias to the program"
			}
		}
		fits = slices.Compact(fits)
		if len(fits) > 1 {
			fault = fmt.Sprintf("fits %d pairs; give URNs, as in %s", len(fits), fits[0])
		}
		if len(fits) != 1 {
			err = errors.Join(err, fmt.Errorf("--rename %s %s", text, fault))
		}
		renames = append(renames, fits...)
	}
	return renames, err
}

type orphanedRule struct {
	Rule string       `json:"rule"`
	From resource.URN `json:"from"`
	To   resource.URN `json:"to"`

	namesStack bool
}

// orphans lists the rules that a rename would leave with nothing to guard. Only the stream has every resource.
func (a *assessor) orphans() []orphanedRule {
	renamed := slices.DeleteFunc(slices.Clone(a.steps), func(s *step) bool {
		return s.oldObject().urn == s.URN || a.reportJudge.Assess(loss.Question{Resource: s.renamed()}).AllowedByPerson
	})
	if !a.listsEveryResource || len(renamed) == 0 {
		return nil
	}
	done := map[*rules.Rule]bool{}
	for _, s := range a.steps {
		if s.Op != opRefresh && !strings.HasPrefix(string(s.Op), opDelete) && !strings.HasPrefix(string(s.Op), "discard") {
			for _, r := range a.judge.Rules.OwnRulesFor(s.URN) {
				done[r] = true
			}
		}
	}
	var found []orphanedRule
	for _, s := range renamed {
		for _, r := range a.judge.Rules.OwnRulesFor(s.oldObject().urn) {
			if !done[r] && !r.Allows() {
				done[r] = true
				found = append(found, orphanedRule{r.String(), s.oldObject().urn, s.URN, strings.HasPrefix(r.Resource.Pattern(), resource.URNPrefix+string(s.URN.Stack()))})
			}
		}
	}
	return found
}

func (n urnByUniqueName) orphanItem(o orphanedRule) report.Item {
	pattern := n.shortestSelector(o.To)
	if o.namesStack {
		pattern = rules.Escape(string(o.To))
	}
	return report.Item{
		Level: report.Blocking, Title: report.Say("%s", o.Rule),
		Details:  []report.Line{report.Say("it matches %s, which becomes %s", typeAndName(o.From), typeAndName(o.To))},
		Remedies: []explain.Remedy{{Effect: "to keep it in force, give it the new name", Setting: "resource: " + explain.DoubleQuoted(pattern)}},
	}
}

func (s *step) renamed() *stack.Resource {
	r := *s.Old
	r.Alias = s.URN
	return &r
}
