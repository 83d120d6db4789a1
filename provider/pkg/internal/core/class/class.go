// Package class sorts resource types into the classes that the selectors holdfast:data and holdfast:routine name.
package class

import (
	"embed"
	"io/fs"
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"
)

func HoldsData(token string) bool {
	t, ok := parseToken(token)
	if !ok {
		return false
	}
	if section, ok := listed(t); ok {
		return section == DataList
	}
	return nameSuggestsStore(t) || IsOnlyGuessed(token)
}

// IsOnlyGuessed reports whether HoldsData selects the type only because its provider has no list. A Kubernetes custom resource, a
// dynamic resource and a Terraform module, whose parts are judged one by one, are never guessed.
func IsOnlyGuessed(token string) bool {
	t, ok := parseToken(token)
	exempt := strings.Contains(t.module, ".") || t.pkg == "pulumi-nodejs" || t.pkg == "pulumi-python" ||
		strings.HasSuffix(token, ":index:Module")
	return ok && !exempt && !ProviderHasList(token) && !namesNothing(t) && !nameSuggestsStore(t)
}

// IsRoutine reports whether the type holds nothing, and is replaced or dropped in an ordinary release. It goes by the
// lists alone, since a wrong guess here would approve a loss.
func IsRoutine(token string) bool {
	t, ok := parseToken(token)
	section, _ := listed(t)
	return ok && section == RoutineList
}

func ProviderHasList(token string) bool {
	t, ok := parseToken(token)
	return ok && slices.Contains(Providers(), Family(t.pkg))
}

type typeToken struct{ pkg, module, name string }

// parseToken refuses Pulumi's own types, such as a provider's, which stand for no object.
func parseToken(token string) (typeToken, bool) {
	parts := strings.Split(token, ":")
	if len(parts) != 3 || parts[0] == "pulumi" || parts[2] == "" {
		return typeToken{}, false
	}
	// A part of a Terraform module, such as vpc:tf:aws_subnet, is in the module's package and not its provider's.
	if pkg, name, ok := strings.Cut(parts[2], "_"); ok && parts[1] == "tf" {
		return typeToken{pkg, "index", strings.ReplaceAll(name, "_", " ")}, true
	}
	module, _, _ := strings.Cut(parts[1], "/")
	return typeToken{parts[0], module, parts[2]}, true
}

// key is the same for s3/bucket:Bucket and for index/s3Bucket:S3Bucket, as the terraform-provider plugin spells it.
func (t typeToken) key() string {
	if t.module == "index" {
		return strings.ToLower(strings.ReplaceAll(t.name, " ", ""))
	}
	return strings.ToLower(t.module + t.name)
}

// The patterns read a type's module and name as lower-case words. The last word says what a thing is: a bucket policy is
// a policy.
const (
	stores = `database|db|bucket|volume|volume claim|disk|file ?system|file share|snapshot|backup|vault|keyspace|ledger|` +
		`data ?store|data lake|dataset|table|queue|repository|registry|log group|log ?store|knowledge base|storage account|` +
		`virtual machine|vm|(kms|crypto|encryption|master|private) key|(index|manager|vault|kms|secrets) secret|` +
		`(block|object|file) storage|(search|vector) index`
	engines = `postgres(ql)?|pg|my ?sql|maria ?db|ms ?sql|sql|mongo|redis|valkey|cassandra|scylla|click ?house|` +
		`elastic ?search|open ?search|kafka|rabbit ?mq|etcd|influx|neo4j|hbase|rds|\w*db|databases?|dbaas|data ?warehouse|storage`
	// Neither a route table nor a link to a store holds anything.
	lookalikes = `\b(route|routing|policy|forwarding|nat|job|call|backend|external|git|helm) (table|queue|bucket|volume|repository)( v\d+)?$|` +
		`\b(dataset|location|output|input|endpoint|linked|connector|integration|source|policy) \w`
)

var patterns = sync.OnceValues(func() (store, lookalike *regexp.Regexp) {
	return regexp.MustCompile(`\b(` + stores + `|(` + engines + `)( (cluster|instance|server|system|deployment|topic|collection))?)( v\d+)?$`),
		regexp.MustCompile(lookalikes)
})

func nameSuggestsStore(t typeToken) bool {
	store, lookalike := patterns()
	text := splitWords(t.module + " " + t.name)
	return store.MatchString(text) && !lookalike.MatchString(text)
}

// harmless returns the words of harmless.txt, and the pattern of what may follow one: InstanceFromTemplate is an instance.
var harmless = sync.OnceValues(func() ([]string, *regexp.Regexp) {
	text, _ := files.ReadFile("harmless.txt") // The file is embedded.
	return strings.Fields(regexp.MustCompile(`#.*`).ReplaceAllString(string(text), "")),
		regexp.MustCompile(` (from|with|without) .*| legacy$|v\d+( ?(alpha|beta)\d*)?$`)
})

// namesNothing joins the last words of a name, since Loadbalancer and LoadBalancer, or Acls and ACLs, split differently.
func namesNothing(t typeToken) bool {
	known, tail := harmless()
	name := strings.Fields(tail.ReplaceAllString(splitWords(t.module+" "+t.name), ""))
	var forms []string
	for i := range name {
		end := strings.Join(name[i:], "")
		forms = append(forms, end, strings.TrimSuffix(end, "s"), strings.TrimSuffix(end, "es"), name[i]+"*")
	}
	last := strings.TrimSuffix(strings.Join(name, " "), "s")
	return slices.ContainsFunc(known, func(w string) bool {
		fitsEnd := w[0] == '*' && strings.HasSuffix(last, w[1:])
		return slices.Contains(forms, w) || fitsEnd
	})
}

var wordStart = regexp.MustCompile(`(\p{Lu})(\p{Lu}\p{Ll})|([^\p{Lu} ])(\p{Lu})`)

func splitWords(name string) string {
	for range 2 { // Two starts may overlap.
		name = wordStart.ReplaceAllString(name, "$1$3 $2$4")
	}
	return strings.ToLower(name)
}

// The sections of a list. lists/README.md has the format.
const (
	DataList    = "data"
	RoutineList = "routine"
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
	return slice.Map(found, func(file fs.DirEntry) string { return strings.TrimSuffix(file.Name(), ".txt") })
}

func TypesIn(pkg, section string) []string {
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

// sectionsOf has the section of each key in a family's list. That is read on first use, since every plugin links them all.
var sectionsOf = values.Memo(func(family string) map[string]string {
	sections := map[string]string{}
	for entry, section := range entries(family) {
		sections[entry.key()] = section
	}
	return sections
})

func listed(t typeToken) (string, bool) {
	family := Family(t.pkg)
	// A module with a dot is a Kubernetes API group, and custom resources may come in a package of any name.
	if strings.Contains(t.module, ".") {
		family = "kubernetes"
	}
	section, ok := sectionsOf(family)[t.key()]
	return section, ok
}
