package source

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Merging is how a list of an extending file meets the list that it overrides.
type Merging int

// The ways of merging.
const (
	// Replacing takes the file's list instead.
	Replacing Merging = iota
	// Preceding puts the file's entries first.
	Preceding
	// Editing reads each of the file's entries as an edit of a named entry.
	Editing
)

// Extend lays the file over a base, less the base's values at the dotted paths.
// Maps merge key by key, and lists as merging says of their path, in which an
// entry of a list is "-". Every node goes on naming its own file and line.
func (f *File) Extend(base *File, without []Node, merging func(path string) Merging) {
	f.inherited = map[*yaml.Node]string{}
	f.inherit(base.Root.yaml, base.Root.File)
	under := base.Root
	under.file = f
	for _, path := range without {
		under = under.without(path, path.Text())
	}
	f.Root = extender{merging}.merge(under, f.Root, "")
}

func (f *File) inherit(node *yaml.Node, name string) {
	f.inherited[node] = name
	for _, child := range node.Content {
		f.inherit(child, name)
	}
}

// holding returns a copy of a map or a list with other content. Nothing is changed
// in place, since an alias may share it.
func (n Node) holding(content []*yaml.Node) Node {
	changed := *n.yaml
	changed.Content = content
	if name, ok := n.file.inherited[n.yaml]; ok {
		n.file.inherited[&changed] = name
	}
	n.yaml = &changed
	return n
}

// without takes out the value at a path of keys and of the names of entries.
func (n Node) without(asked Node, path string) Node {
	children, width := []Node(nil), 1
	if n.IsMap() {
		children, width = n.Entries(), 2
	} else if n.IsList() {
		children = n.List()
	}
	names := namesOf(children)
	for i := range children {
		if n.IsMap() {
			names[i] = children[i].Key
		}
		content := slices.Clone(n.yaml.Content)
		if path == names[i] && path != "" {
			return n.holding(slices.Delete(content, i*width, (i+1)*width))
		}
		if rest, below := strings.CutPrefix(path, names[i]+"."); below {
			content[(i+1)*width-1] = children[i].without(asked, rest).yaml
			return n.holding(content)
		}
	}
	asked.Fail("%s has no %s; at that place it has: %s", n.File, asked.Text(), listOf(names))
	return n
}

type extender struct{ merging func(path string) Merging }

func (e extender) merge(base, over Node, path string) Node {
	switch {
	case over.IsBlank() && (base.IsMap() || base.IsList()):
		// All that stood under the key has been commented out.
		return base
	case base.IsMap() && over.IsMap():
		return e.mergeMaps(base, over, path)
	case over.IsList() && base.IsList() && e.merging(path) == Preceding:
		return over.holding(slices.Concat(over.yaml.Content, base.yaml.Content))
	case e.merging(path) == Editing && (base.IsList() || (base.IsMap() && over.IsList())):
		return e.edit(base, over, path)
	}
	return over
}

// mergeMaps keeps the base's order, which matters in XML, and puts new keys last.
func (e extender) mergeMaps(base, over Node, path string) Node {
	content := slices.Clone(base.yaml.Content)
	inherited := base.Entries()
	for i, entry := range over.Entries() {
		key := over.yaml.Content[2*i]
		if at := slices.IndexFunc(inherited, func(n Node) bool { return n.Key == entry.Key }); at < 0 {
			content = append(content, key, entry.yaml)
		} else {
			content[2*at], content[2*at+1] = key, e.merge(inherited[at], entry, path+"/"+entry.Key).yaml
		}
	}
	return over.holding(content)
}
