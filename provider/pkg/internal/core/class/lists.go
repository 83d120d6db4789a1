package class

import (
	"embed"
	"iter"
	"slices"
	"strings"
	"sync"
)

// The sections of a list. lists/README.md has the format.
const (
	DataList    = "data"
	RoutineList = "routine"
	// NeitherList has the types that hold no data, though their names suggest it.
	NeitherList = "neither"
)

//go:embed lists/*.txt harmless.txt
var files embed.FS

// terraformNames has the packages that the terraform-provider plugin names otherwise, after the Terraform provider.
var terraformNames = map[string][]string{"azure": {"azurerm"}, "confluentcloud": {"confluent"}, "gcp": {"google", "google-beta"}}

// Family returns the name under which Holdfast knows a package: that of Pulumi's own package for the same provider.
func Family(pkg string) string {
	// `pulumi package add` names a package for one API version azure-native_storage_v20230101.
	if strings.HasPrefix(pkg, "azure-native_") {
		return "azure-native"
	}
	for family, names := range terraformNames {
		if slices.Contains(names, pkg) {
			return family
		}
	}
	return pkg
}

func Providers() []string {
	found, _ := files.ReadDir("lists") // The folder is embedded.
	names := make([]string, len(found))
	for i, file := range found {
		names[i] = strings.TrimSuffix(file.Name(), ".txt")
	}
	return names
}

// Types returns the tokens in one section of a package's list, as the CLI shows them.
func Types(pkg, section string) []string {
	var tokens []string
	for t, in := range entries(Family(pkg)) {
		// Pulumi's packages for Azure and Google have no module index.
		if t.module == "index" && (t.pkg == "azure" || t.pkg == "gcp") {
			t.pkg = terraformNames[t.pkg][0]
		}
		if in == section {
			tokens = append(tokens, t.pkg+":"+t.module+":"+t.name)
		}
	}
	slices.Sort(tokens)
	return tokens
}

func entries(family string) iter.Seq2[typeToken, string] {
	return func(yield func(typeToken, string) bool) {
		text, _ := files.ReadFile("lists/" + family + ".txt") // Most packages have none.
		var section, module string
		for line := range strings.Lines(string(text)) {
			line, _, _ = strings.Cut(line, "#")
			for word := range strings.FieldsSeq(line) {
				switch {
				case strings.HasPrefix(word, "["):
					section = strings.Trim(word, "[]")
				case strings.HasSuffix(word, ":"):
					module = strings.TrimSuffix(word, ":")
				case !yield(typeToken{family, module, word}, section):
					return
				}
			}
		}
	}
}

// sections has the section of each key, by family. A list is read on first use, since every plugin links them all.
var sections struct {
	sync.Mutex
	of map[string]map[string]string
}

func listed(t typeToken) (string, bool) {
	family := Family(t.pkg)
	// A module with a dot is a Kubernetes API group, and custom resources may come in a package of any name.
	if strings.Contains(t.module, ".") {
		family = "kubernetes"
	}
	sections.Lock()
	defer sections.Unlock()
	if sections.of == nil {
		sections.of = map[string]map[string]string{}
	}
	if sections.of[family] == nil {
		sections.of[family] = map[string]string{}
		for entry, section := range entries(family) {
			sections.of[family][entry.key()] = section
		}
	}
	section, ok := sections.of[family][t.key()]
	return section, ok
}
