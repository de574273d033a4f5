package source

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

var verbs = []string{"amend", "replace", "remove", "before", "after"}

// maxEdits bounds the work: each edit reads the whole list.
const maxEdits = 200

// edit applies the file's entries, in turn, to the base's named ones.
func (e extender) edit(base, over Node, path string) Node {
	if len(over.List()) > maxEdits {
		over.Fail("%s has more than %d changes to the preset's", over.Key, maxEdits)
		return over
	}
	entries := base.OneOrMore()
	// followers counts what has been put after each name, so that it keeps its order.
	followers := map[string]int{}
	for _, change := range over.List() {
		change = change.Called("an entry of " + over.Key)
		verb, names := change.Either(verbs...), namesOf(entries)
		if !verb.Present() {
			change.Fail("%s says what it does to the preset's with one of: %s; to write the whole list anew, name it under without", change.Key, strings.Join(verbs, ", "))
			break
		}
		at := slices.Index(names, verb.Text())
		if at < 0 || names[at] == "" {
			verb.Fail("nothing in %s is named %s; there are: %s", over.Key, verb.Text(), listOf(names))
			break
		}
		rest := change.holding(change.contentWithout(verb.Key))
		switch verb.Key {
		case "amend":
			entries[at] = e.merge(entries[at], rest, path+"/-")
		case "replace":
			entries[at] = e.merge(entries[at].holding(entries[at].contentOf("name")), rest, path+"/-")
		case "remove":
			change.Only("remove")
			entries = slices.Delete(entries, at, at+1)
		case "before":
			entries = slices.Insert(entries, at, rest)
		case "after":
			followers[verb.Text()]++
			entries = slices.Insert(entries, min(at+followers[verb.Text()], len(entries)), rest)
		}
	}
	if !over.IsList() {
		return over
	}
	content := make([]*yaml.Node, len(entries))
	for i, entry := range entries {
		content[i] = entry.yaml
	}
	return over.holding(content)
}

func (n Node) contentOf(key string) []*yaml.Node {
	at := n.indexOf(key)
	return n.yaml.Content[at : at+2]
}

func (n Node) contentWithout(key string) []*yaml.Node {
	at := n.indexOf(key)
	return slices.Delete(slices.Clone(n.yaml.Content), at, at+2)
}

// indexOf is the place, in a map's content, of a key that it has.
func (n Node) indexOf(key string) int {
	return 2 * slices.IndexFunc(n.Entries(), func(entry Node) bool { return entry.Key == key })
}

// namesOf has an empty name for each entry with none.
func namesOf(entries []Node) []string {
	names := make([]string, len(entries))
	for i, entry := range entries {
		if entry.IsMap() && entry.Get("name").IsString() {
			names[i] = entry.Get("name").Text()
		}
	}
	return names
}

func listOf(names []string) string {
	return cmp.Or(strings.Join(slices.DeleteFunc(names, func(name string) bool { return name == "" }), ", "), "nothing with a name")
}
