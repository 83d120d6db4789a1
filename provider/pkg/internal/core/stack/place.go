package stack

import (
	"net/netip"
	"regexp"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

type sameness int

const (
	apart sameness = iota
	unsure
	one
)

func sameIf(same bool) sameness {
	if same {
		return one
	}
	return apart
}

// place says whether two resources are in the same cluster, account and region. It goes by the state alone, so that a
// second try has the same answer.
func (s *Stack) place(a, b *Resource) sameness {
	declared := s.catalog.Of(a.URN)
	global, located := declared.IsGlobal(a.URN) || declared.IsGlobal(b.URN), false
	for _, path := range declared.LocatorPaths(a.URN) {
		ours, _ := s.text(a, path)
		theirs, _ := s.text(b, path)
		if located = located || ours != "" && theirs != ""; !global && ours != "" && theirs != "" && !strings.EqualFold(ours, theirs) {
			return apart
		}
	}
	pa, pb := s.providers[a.Provider], s.providers[b.Provider]
	switch {
	case a.Provider == b.Provider:
		return one
	case pa == nil || pb == nil:
		return unsure
	case values.Equal(configuration(pa), configuration(pb)):
		return one
	}
	region := one
	if !global && !located {
		region = s.agree(pa, pb, declared.LocatorPaths(pa.URN))
	}
	if paths := declared.UIDPaths(pa.URN); len(paths) > 0 {
		return min(region, s.agree(pa, pb, paths))
	}
	if ours, theirs := s.account(a.Provider), s.account(b.Provider); ours != "" && theirs != "" {
		return min(region, sameIf(ours == theirs))
	}
	s.sealed = s.sealed || pa.Inputs.Map().ContainsUnknowns() || pb.Inputs.Map().ContainsUnknowns()
	return min(region, unsure)
}

func configuration(provider *Resource) resource.PropertyValue {
	config := resource.PropertyMap{}
	for key, v := range provider.Inputs.Map() {
		if key != "version" && key != "pluginDownloadURL" && !values.Internal(string(key)) {
			config[key] = v
		}
	}
	return resource.NewProperty(config)
}

// agree compares keys of two providers' configurations. One that is not set may come from the environment.
func (s *Stack) agree(a, b *Resource, paths []resource.PropertyPath) sameness {
	same := one
	for _, path := range paths {
		ours, knowOurs := s.text(a, path)
		theirs, knowTheirs := s.text(b, path)
		if !knowOurs || !knowTheirs || (ours == "") != (theirs == "") {
			same = min(same, unsure)
		} else if path[0] == "host" && strings.HasPrefix(ours, "/") != strings.HasPrefix(theirs, "/") {
			same = min(same, unsure) // A socket has no address to compare.
		} else if host(ours) != host(theirs) {
			return apart
		}
	}
	return same
}

// host gives one spelling to all the ways to reach this machine.
func host(text string) string {
	if address, err := netip.ParseAddr(strings.Trim(text, "[]")); err == nil && address.IsLoopback() {
		return "localhost"
	}
	return strings.ToLower(strings.TrimSuffix(text, "."))
}

var arnAccount = regexp.MustCompile(`^arn:[^:]*:[^:]*:[^:]*:(\d{12}):`)

// account returns the AWS account of a provider, or "". No key of its configuration says which it is, but the ARNs of
// what it has created do.
func (s *Stack) account(provider string) string {
	account, known := s.accounts[provider]
	if known {
		return account
	}
	for _, r := range s.byProvider[provider] {
		arn, _ := r.text(resource.PropertyPath{"arn"})
		found := arnAccount.FindStringSubmatch(arn)
		// An ARN that the program gives may be that of something shared by another account.
		if found == nil || r.External || r.ImportID != "" || r.Inputs.Map().HasValue("arn") {
			continue
		}
		if account != "" && account != found[1] {
			account = ""
			break
		}
		account = found[1]
	}
	s.accounts[provider] = account
	return account
}
