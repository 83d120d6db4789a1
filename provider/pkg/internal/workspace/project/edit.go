package project

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"
	"gopkg.in/yaml.v3"
)

// The file is edited as text, since no encoder gives back every byte. The edits are guesses, and
// each counts only if the result means what it should.

const initComment = " # holdfast init"

type pluginList struct {
	key string
	// line and flow match the entries that init has added, in block style and in flow style.
	line, flow *regexp.Regexp
}

// WithShims returns the text of a project file with exactly these shims, in order.
// With none, it returns what the text was before any were added.
func WithShims(text string, shims Shims) (string, error) {
	if strings.ContainsRune(text, 0) {
		return "", errors.New("it is not UTF-8; save it as that")
	}
	if strings.Count(text, "\r") > strings.Count(text, "\r\n") {
		return "", errors.New("it has a line that ends in CR alone; save it with LF or CRLF")
	}
	body := strings.TrimPrefix(text, byteOrderMark)
	if strings.Contains(body, byteOrderMark) { // The YAML library then misreads the lines that follow.
		return "", errors.New("it has a stray byte order mark (U+FEFF); remove that")
	}
	providerList, languageList := newList("providers", `[a-zA-Z0-9]`), newList("languages", programFolder)
	if providerList.has(body, shims.providers()) && languageList.has(body, shims.languages()) {
		return text, nil
	}
	// In one order, whichever came first, so that the list which brought the key plugins takes it away again.
	edited, err := languageList.with(body, nil)
	if err == nil {
		edited, err = providerList.with(edited, shims.providers())
	}
	if err == nil {
		edited, err = languageList.with(edited, shims.languages())
	}
	return strings.TrimSuffix(text, body) + edited, err
}

func (l pluginList) has(text string, entries []shimEntry) bool {
	m, err := l.meaningOf(text)
	return err == nil && m.lists(entries)
}

func (l pluginList) with(text string, entries []shimEntry) (string, error) {
	before, err := l.meaningOf(text)
	if err != nil {
		return "", err
	}
	if before.lists(entries) {
		return text, nil
	}
	bare, ok := before.firstEquivalentListing(l.removals(text), nil)
	if !ok {
		return "", fmt.Errorf("its entries for %s have been rewritten; remove them from plugins.%s by hand, "+
			"and each of those two keys if that leaves it empty", ShimFolder, l.key)
	}
	if len(entries) == 0 {
		return bare, nil
	}
	undoable := slices.DeleteFunc(l.insertions(bare, entries), func(edited string) bool {
		undone, _ := before.firstEquivalentListing(l.removals(edited), nil)
		return undone != bare
	})
	edited, ok := before.firstEquivalentListing(undoable, entries)
	if !ok {
		return "", errors.New("there is no safe place in it for plugins." + l.key + "; " +
			"write those two keys out, with no anchor, alias, merge or null, and try again")
	}
	return edited, nil
}

func (l pluginList) insertions(text string, entries []shimEntry) []string {
	key, node, missing := l.followKeys(text)
	if node == nil {
		return nil
	}
	lines := strings.SplitAfter(text, "\n")
	line := func(n *yaml.Node) int { return min(n.Line, len(lines)) - 1 }
	if node.Style&yaml.FlowStyle != 0 {
		return []string{l.insertFlow(lines, line(node), node, missing, entries)}
	}
	var indent string
	if node.Kind == yaml.SequenceNode { // Its first item may start on the line after the dash.
		indent = indentOf(lines[line(node)])
	} else if len(node.Content) > 0 {
		indent = indentOf(lines[line(node.Content[0])])
	}
	block := blockLines(indent, missing, entries)
	if key != nil {
		return []string{insertLines(lines, line(key)+1, block)}
	}
	// The end will not do after "...", or after a block of text that has no final line break.
	return []string{insertLines(lines, len(lines), block), insertLines(lines, line(node), block)}
}

func (l pluginList) followKeys(text string) (key, node *yaml.Node, missing []string) {
	var doc yaml.Node
	if yaml.Unmarshal([]byte(text), &doc) != nil || len(doc.Content) == 0 {
		return nil, nil, nil
	}
	node, missing = doc.Content[0], []string{"plugins", l.key}
	for len(missing) > 0 && node.Kind == yaml.MappingNode {
		at := -1
		for i := 0; i < len(node.Content); i += 2 {
			if node.Content[i].Value == missing[0] {
				at = i
			}
		}
		if at < 0 {
			break
		}
		key, node, missing = node.Content[at], node.Content[at+1], missing[1:]
	}
	return key, node, missing
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " "))] }

func blockLines(indent string, missing []string, entries []shimEntry) []string {
	var block []string
	for _, key := range missing {
		block = append(block, indent+key+":"+initComment)
		indent += "  "
	}
	for _, p := range entries {
		block = append(block, indent+"- "+entryText(p, yamlScalar))
	}
	return block
}

func insertLines(lines []string, at int, block []string) string {
	eol := "\n"
	if strings.HasSuffix(lines[0], "\r\n") {
		eol = "\r\n"
	}
	head, added := strings.Join(lines[:at], ""), strings.Join(block, eol)
	if head != "" && !strings.HasSuffix(head, "\n") {
		return head + eol + added
	}
	return head + added + eol + strings.Join(lines[at:], "")
}

// insertFlow writes JSON, which is YAML too, after the node's opening bracket. JSON has no
// comments, so there an added key shows by a space before its colon.
func (l pluginList) insertFlow(lines []string, at int, node *yaml.Node, missing []string, entries []shimEntry) string {
	added := strings.Join(slice.Map(entries, func(p shimEntry) string { return entryText(p, strconv.Quote) }), ", ")
	if len(missing) > 0 {
		added = `"` + l.key + `" :[` + added + `]`
	}
	if len(missing) > 1 {
		added = `"plugins" :{` + added + `}`
	}
	if len(node.Content) > 0 {
		added += ","
	}
	line := []rune(lines[at])
	column := min(node.Column, len(line))
	return strings.Join(lines[:at], "") + string(line[:column]) + added + string(line[column:]) + strings.Join(lines[at+1:], "")
}

func entryText(p shimEntry, quote func(string) string) string {
	fields := []string{quote("name") + ": " + quote(p.Name)}
	if p.Version != "" {
		fields = append(fields, quote("version")+": "+quote(p.Version))
	}
	return "{" + strings.Join(append(fields, quote("path")+": "+quote(p.path)), ", ") + "}"
}

func yamlScalar(text string) string {
	quoted, _ := yaml.Marshal(text) // Any string can be encoded.
	return strings.TrimSpace(string(quoted))
}

// newList takes a pattern for the start of the names of its shims' folders. It allows for what formatters, and
// Pulumi's own edits, do to white space.
func newList(key, folder string) pluginList {
	entry := `\{[^{}#]*path["']?:\s*["']?\.holdfast/` + folder + `[^{}#]*\}`
	entries := entry + `(?:,\s*` + entry + `)*`
	keyed := `"` + key + `" :\[` + entries + `\]`
	// An entry that a YAML library has written out again, with its keys in any order.
	block := `(?:(?:name|version): .*\n +)*path: +["']?\.holdfast/` + folder + `.*\n(?: +(?:name|version): .*\n)*`
	return pluginList{
		key:  key,
		line: regexp.MustCompile(`(?m)^ *-\s+(?:` + entry + `[ \t]*\r?\n|` + block + `)`),
		flow: regexp.MustCompile(`"plugins" :\{` + keyed + `\},?|` + keyed + `,?|` + entries + `,?`),
	}
}

func (l pluginList) removals(text string) []string {
	// A last line with no line break takes the one before it along.
	bare, open := text, !strings.HasSuffix(text, "\n")
	if open {
		bare += "\n"
	}
	bare = l.line.ReplaceAllString(bare, "")
	for range 2 {
		// Pulumi rejects either key with nothing under it.
		if key, node, _ := l.followKeys(bare); key != nil && node.Tag == "!!null" && node.Value == "" {
			lines := strings.SplitAfter(bare, "\n")
			at := min(key.Line, len(lines))
			bare = strings.Join(slices.Delete(lines, at-1, at), "")
		}
	}
	if open {
		bare = strings.TrimSuffix(strings.TrimSuffix(bare, "\n"), "\r")
	}
	return []string{bare, l.flow.ReplaceAllString(text, ""), text}
}

// A meaning is what a project file says, whatever its layout.
type meaning struct {
	shimPaths []string
	rest      string
	of        pluginList
}

func (l pluginList) meaningOf(text string) (meaning, error) {
	var doc map[string]any
	if err := yaml.Unmarshal([]byte(text), &doc); err != nil {
		return meaning{}, err
	}
	if len(doc) == 0 {
		return meaning{}, errors.New("it is empty")
	}
	m := meaning{of: l}
	plugins, _ := doc["plugins"].(map[string]any)
	entries, isList := plugins[l.key].([]any)
	entries = slices.DeleteFunc(slices.Clone(entries), func(entry any) bool {
		fields, _ := entry.(map[string]any)
		path, _ := fields["path"].(string)
		ours := strings.HasPrefix(path, ShimFolder+"/")
		if ours {
			m.shimPaths = append(m.shimPaths, path)
		}
		return ours
	})
	// A key with nothing under it says no more than its absence.
	if len(entries) > 0 {
		plugins[l.key] = entries
	} else if isList || plugins[l.key] == nil {
		delete(plugins, l.key)
	}
	emptied := plugins != nil && len(plugins) == 0
	if doc["plugins"] == nil || emptied {
		delete(doc, "plugins")
	}
	m.rest = fmt.Sprintf("%#v", doc)
	return m, nil
}

func (m meaning) lists(entries []shimEntry) bool {
	return slices.EqualFunc(m.shimPaths, entries, func(path string, e shimEntry) bool { return path == e.path })
}

func (m meaning) firstEquivalentListing(texts []string, entries []shimEntry) (string, bool) {
	for _, text := range texts {
		if other, err := m.of.meaningOf(text); err == nil && other.rest == m.rest && other.lists(entries) {
			return text, true
		}
	}
	return "", false
}
