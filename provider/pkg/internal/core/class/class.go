// Package class sorts resource types into the classes that the selectors holdfast:data and holdfast:routine name.
package class

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// Data reports whether deleting a resource of the type loses data, or a key that data depends on.
func Data(token string) bool {
	t, ok := parseToken(token)
	if !ok {
		return false
	}
	if section, ok := listed(t); ok {
		return section == DataList
	}
	return namesStore(t) || Guessed(token)
}

// Guessed reports whether Data selects the type only because its provider has no list. A Kubernetes custom resource, a
// dynamic resource and a Terraform module, whose parts are judged one by one, are never guessed.
func Guessed(token string) bool {
	t, ok := parseToken(token)
	exempt := strings.Contains(t.module, ".") || t.pkg == "pulumi-nodejs" || t.pkg == "pulumi-python" ||
		strings.HasSuffix(token, ":index:Module")
	return ok && !exempt && !HasList(token) && !namesNothing(t) && !namesStore(t)
}

// Routine reports whether the type holds nothing, and is replaced or dropped in an ordinary release. It goes by the
// lists alone, since a wrong guess here would approve a loss.
func Routine(token string) bool {
	t, ok := parseToken(token)
	if !ok {
		return false
	}
	section, _ := listed(t)
	return section == RoutineList
}

// HasList reports whether somebody has sorted the types of this one's provider.
func HasList(token string) bool {
	t, ok := parseToken(token)
	return ok && slices.Contains(Providers(), Family(t.pkg))
}

// A typeToken is a type's token, without the version or file name that follows a slash in its module.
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

// namesStore is the cautious reading of a type that is on no list.
func namesStore(t typeToken) bool {
	store, lookalike := patterns()
	text := words(t.module + " " + t.name)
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
	name := strings.Fields(tail.ReplaceAllString(words(t.module+" "+t.name), ""))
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

// words turns MongoDBCluster into "mongo db cluster".
func words(name string) string {
	var b strings.Builder
	runes := []rune(name)
	for i, r := range runes {
		endsAcronym := i+1 < len(runes) && unicode.IsLower(runes[i+1])
		capital := i > 0 && unicode.IsUpper(r) && runes[i-1] != ' '
		if capital && (endsAcronym || !unicode.IsUpper(runes[i-1])) {
			b.WriteByte(' ')
		}
		b.WriteRune(unicode.ToLower(r))
	}
	return b.String()
}
