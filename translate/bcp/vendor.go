package bcp

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"maps"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/translate/internal/wire"
)

// mostFieldBytes bounds what a request's vendor members add to a stored checkout.
const mostFieldBytes = 64 << 10

// vendorRequests are the rules that the active vendor extensions have for a request.
func vendorRequests(kind protocol.RequestKind, agreement protocol.Agreement) (requests []protocol.VendorRequest) {
	for _, capability := range agreement.Capabilities {
		if capability.Vendor == nil {
			continue
		}
		if request, found := capability.Vendor.Requests[kind]; found {
			requests = append(requests, request)
		}
	}
	return requests
}

// readFields keeps, as canonical JSON with its numbers untouched, each member that
// an extension declares. Of the protocol's own it keeps only what is declared in them.
func readFields(body []byte, requests []protocol.VendorRequest) (fields map[string]string, err error) {
	if len(requests) == 0 {
		return nil, nil
	}
	wanted := protocol.Shape{}
	for _, request := range requests {
		wanted = joined(wanted, request.Members)
	}
	var members map[string]jsontext.Value
	kept, err := pruned(body, wanted)
	if err == nil {
		err = kept.Format(jsontext.ReorderRawObjects(true))
	}
	if err == nil {
		err = json.Unmarshal(kept, &members)
	}
	if err != nil {
		return nil, unreadable(err)
	}
	if len(kept) > mostFieldBytes {
		return nil, protocol.Errorf(protocol.InvalidRequest, "The members of vendor extensions are larger than %d KiB.", mostFieldBytes>>10)
	}
	for name, value := range members {
		wire.Put(&fields, name, string(value))
	}
	return fields, nil
}

// joined keeps what either keeps.
func joined(a, b protocol.Shape) protocol.Shape {
	if a == nil || b == nil {
		return nil
	}
	both := maps.Clone(a)
	for name, inner := range b {
		if earlier, found := a[name]; found {
			inner = joined(earlier, inner)
		}
		both[name] = inner
	}
	return both
}

func pruned(value jsontext.Value, shape protocol.Shape) (_ jsontext.Value, err error) {
	switch {
	case shape == nil:
	case value.Kind() == '[':
		var entries []jsontext.Value
		err = json.Unmarshal(value, &entries)
		for i := 0; i < len(entries) && err == nil; i++ {
			entries[i], err = pruned(entries[i], shape)
		}
		value, _ = json.Marshal(entries) // each has just been parsed
	case value.Kind() == '{':
		var members, kept map[string]jsontext.Value
		err = json.Unmarshal(value, &members)
		for name, inner := range shape {
			if member := members[name]; member != nil && member.Kind() != 'n' && err == nil {
				member, err = pruned(member, inner)
				wire.Put(&kept, name, member)
			}
		}
		value, _ = json.Marshal(kept)
	}
	return value, err
}

// fieldsOf repeats the members that the active extensions add at the top level.
func fieldsOf(fields map[string]string, agreement protocol.Agreement) (written map[string]jsontext.Value) {
	for _, capability := range agreement.Capabilities {
		if capability.Vendor == nil {
			continue
		}
		for _, request := range capability.Vendor.Requests {
			for name := range request.Members {
				if value := fields[name]; value != "" && !protocol.IsBaseMember(name) {
					wire.Put(&written, name, jsontext.Value(value))
				}
			}
		}
	}
	return written
}
