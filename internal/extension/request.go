package extension

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

// requestKind has the word by which a schema's ucp_request annotations name it.
type requestKind struct {
	protocol.RequestKind
	word string
}

var requestsOf = map[string][]requestKind{
	protocol.Checkout: {
		{protocol.RequestKind{Operation: protocol.CreateCheckout}, "create"},
		// A checkout from a cart.
		{protocol.RequestKind{Operation: protocol.CreateCheckout, Partial: true}, "create"},
		{protocol.RequestKind{Operation: protocol.UpdateCheckout}, "update"},
		{protocol.RequestKind{Operation: protocol.UpdateCheckout, Partial: true}, "update"},
		{protocol.RequestKind{Operation: protocol.CompleteCheckout, Partial: true}, "complete"},
	},
	protocol.Cart: {
		{protocol.RequestKind{Operation: protocol.CreateCart}, "create"},
		{protocol.RequestKind{Operation: protocol.UpdateCart}, "update"},
	},
}

type object = map[string]any

// compileRequest derives from a resource's schema that of one kind of request.
func compileRequest(content []byte, id, definition string, kind requestKind) (request protocol.VendorRequest, err error) {
	tree, err := jsonschema.UnmarshalJSON(bytes.NewReader(content))
	if err != nil {
		return request, err
	}
	file := schemaFile{tree.(object), id}
	resource := file.root["$defs"].(object)[definition]
	if err := cmp.Or(file.checkComposition(resource, definition), file.checkResponse(resource)); err != nil {
		return request, err
	}
	for _, part := range file.parts(resource, 0) {
		// Without the reference to its parent, this would refuse the protocol's own members.
		delete(part, "unevaluatedProperties")
		if kind.Partial {
			delete(part, "required")
		}
	}
	if err := file.rewrite(file.root, kind); err != nil {
		return request, err
	}
	request.Members = protocol.Shape{}
	for name, member := range file.members(resource) {
		if request.Members[name] = nil; protocol.IsBaseMember(name) {
			request.Members[name] = file.shapeOf(member, 0)
		}
	}
	for _, part := range file.parts(resource, 0) {
		required, _ := part["required"].([]any)
		for _, name := range required {
			if name, _ := name.(string); !protocol.IsBaseMember(name) {
				request.Required = append(request.Required, name)
			}
		}
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	compiler.AssertFormat()
	if err := compiler.AddResource(id, tree); err != nil {
		return request, err
	}
	request.Validator = protocol.NewValidator()
	request.Schema, err = compiler.Compile(id + "#/$defs/" + definition)
	return request, err
}

// checkComposition refuses an entry that does not build on its parent's schema, as the
// protocol demands of what a business advertises.
func (f schemaFile) checkComposition(resource any, definition string) error {
	parent := definition[strings.LastIndex(definition, ".")+1:] + ".json"
	for _, part := range f.parts(resource, 0) {
		all, _ := part["allOf"].([]any)
		for _, entry := range all {
			entry, _ := entry.(object)
			ref, _ := entry["$ref"].(string)
			// One of the protocol's own extensions stands for the parent that it builds on.
			if file, pointer, _ := strings.Cut(ref, "#"); isOfficial(ref) && (path.Base(file) == parent || pointer == "/$defs/"+definition) {
				return nil
			}
		}
	}
	return fmt.Errorf(`it must be composed with its parent: {"allOf": [{"$ref": %q}, {"properties": …}]}`, parent)
}

// checkResponse refuses what the gateway could not honour.
func (f schemaFile) checkResponse(resource any) error {
	members := f.members(resource)
	if members["payment"] != nil {
		return errors.New("it adds to payment, of which nothing is ever kept")
	}
	for _, part := range f.parts(resource, 0) {
		required, _ := part["required"].([]any)
		for _, name := range required {
			name, _ := name.(string)
			if !protocol.IsBaseMember(name) && slices.ContainsFunc(f.parts(members[name], 0), mayBeUnsent) {
				return fmt.Errorf("it requires %s of every response, and the gateway only repeats what the platform sent", name)
			}
		}
	}
	return nil
}

func mayBeUnsent(member object) bool {
	return member["ucp_request"] != nil && usageOf(member, "create") != "required"
}

// usageOf is omit, optional, required or, where the member does not say, empty.
func usageOf(member object, word string) string {
	usage := member["ucp_request"]
	if byOperation, ok := usage.(object); ok {
		usage = byOperation[word]
	}
	text, _ := usage.(string)
	return text
}

// rewrite applies the annotations, and drops references to the protocol's own
// schemas: the gateway checks their part itself.
func (f schemaFile) rewrite(node any, kind requestKind) error {
	children, _ := node.([]any)
	if schema, ok := node.(object); ok {
		if ref, ok := schema["$ref"].(string); ok && !f.isLocal(ref) {
			if !isOfficial(ref) {
				return fmt.Errorf("it refers to %s; put all that is the vendor's own in the one file", ref)
			}
			delete(schema, "$ref")
		}
		parts := f.parts(schema, 0)
		for _, part := range parts {
			annotate(part, parts, kind)
		}
		children = slices.Collect(maps.Values(schema))
	}
	for _, child := range children {
		if err := f.rewrite(child, kind); err != nil {
			return err
		}
	}
	return nil
}

// annotate takes the parts that hold beside the schema, since any of them may require its members.
func annotate(schema object, parts []object, kind requestKind) {
	members, _ := schema["properties"].(object)
	for name, member := range members {
		member, _ := member.(object)
		usage := usageOf(member, kind.word)
		if usage == "" {
			continue
		}
		for _, part := range parts {
			if required, ok := part["required"].([]any); ok {
				part["required"] = slices.DeleteFunc(required, func(other any) bool { return other == name })
			}
		}
		// A complete is partial by nature, and may still need a member.
		if usage == "required" && (!kind.Partial || kind.word == "complete") {
			required, _ := schema["required"].([]any)
			schema["required"] = append(required, name)
		}
		if usage == "omit" {
			delete(members, name)
		}
	}
}

// isOfficial also takes a relative reference to one of the protocol's files, as the
// specification's own example has.
func isOfficial(ref string) bool {
	target, err := url.Parse(ref)
	if err != nil || target.Host != "" {
		return err == nil && (target.Host == protocol.BCP.Authority() || target.Host == protocol.UCP.Authority())
	}
	return slices.Contains([]string{"checkout.json", "cart.json", "order.json"}, path.Base(target.Path)) || strings.HasPrefix(target.Path, "types/")
}
