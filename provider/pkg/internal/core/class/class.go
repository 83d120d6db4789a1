// Package class sorts resource types into the classes that the selectors holdfast:data and holdfast:routine name.
package class

import "strings"

// Data reports whether deleting a resource of the type loses data, or a key that data depends on.
func Data(token string) bool {
	t, ok := parseToken(token)
	if !ok {
		return false
	}
	if section, ok := listed(t); ok {
		return section == DataList
	}
	return namesStore(t)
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

// A typeToken is a type's token, without the version or file name that follows a slash in its module.
type typeToken struct{ pkg, module, name string }

// parseToken refuses Pulumi's own types, such as a provider's, which stand for no object.
func parseToken(token string) (typeToken, bool) {
	parts := strings.Split(token, ":")
	if len(parts) != 3 || parts[0] == "pulumi" {
		return typeToken{}, false
	}
	module, _, _ := strings.Cut(parts[1], "/")
	return typeToken{parts[0], module, parts[2]}, true
}

// key is the same for s3/bucket:Bucket and for index/s3Bucket:S3Bucket, as the terraform-provider plugin spells it.
func (t typeToken) key() string {
	if t.module == "index" {
		return strings.ToLower(t.name)
	}
	return strings.ToLower(t.module + t.name)
}
