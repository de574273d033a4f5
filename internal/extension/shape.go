package extension

import (
	"reflect"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

// deepest ends the walk of a schema that refers to itself.
const deepest = 8

type schemaFile struct {
	root object
	id   string
}

func (f schemaFile) isLocal(ref string) bool {
	return strings.HasPrefix(strings.TrimPrefix(ref, f.id), "#")
}

// parts are the schemas that all hold for a value: this one, its allOf, and what
// they refer to in $defs.
func (f schemaFile) parts(node any, depth int) []object {
	schema, ok := node.(object)
	if !ok || depth > deepest {
		return nil
	}
	parts := []object{schema}
	if ref, _ := schema["$ref"].(string); f.isLocal(ref) {
		_, name, _ := strings.Cut(ref, "#/$defs/")
		parts = append(parts, f.parts(f.root["$defs"].(object)[name], depth+1)...)
	}
	all, _ := schema["allOf"].([]any)
	for _, part := range all {
		parts = append(parts, f.parts(part, depth+1)...)
	}
	return parts
}

// holders are the parts that may declare a value's members, or those of a list's entries: also
// the ones that hold only in some cases. Each comes once, however often it is referred to.
func (f schemaFile) holders(node any, seen map[uintptr]bool) (holders []object) {
	for _, part := range f.parts(node, 0) {
		identity := reflect.ValueOf(part).Pointer()
		if seen[identity] {
			continue
		}
		seen[identity] = true
		anyOf, _ := part["anyOf"].([]any)
		oneOf, _ := part["oneOf"].([]any)
		holders = append(holders, part)
		for _, inner := range slices.Concat(anyOf, oneOf, []any{part["then"], part["else"], part["items"]}) {
			holders = append(holders, f.holders(inner, seen)...)
		}
	}
	return holders
}

// members are the properties that a schema declares, each as an allOf of its declarations.
func (f schemaFile) members(node any) object {
	members := object{}
	for _, holder := range f.holders(node, map[uintptr]bool{}) {
		declared, _ := holder["properties"].(object)
		for name, member := range declared {
			earlier, _ := members[name].(object)
			all, _ := earlier["allOf"].([]any)
			members[name] = object{"allOf": append(all, member)}
		}
	}
	return members
}

// shapeOf is nil for a value that declares no members.
func (f schemaFile) shapeOf(node any, depth int) protocol.Shape {
	members := f.members(node)
	if len(members) == 0 || depth > deepest {
		return nil
	}
	shape := protocol.Shape{}
	for name, member := range members {
		shape[name] = f.shapeOf(member, depth+1)
	}
	return shape
}
