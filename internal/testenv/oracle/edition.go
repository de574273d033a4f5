package oracle

import "strings"

// edition is one set of official schemas.
type edition struct {
	// folder is under ../shared, and namespace starts its capabilities' names.
	folder, namespace string
	// profile lacks the party and profileSuffix follows it.
	profile, profileSuffix string
	failure                string
}

var (
	bcp = edition{
		"spec/bcp", "br.dev.bcp.", "https://bcp.dev.br/discovery/profile.json#/$defs/", "_profile",
		"https://bcp.dev.br/schemas/shopping/types/error_response.json",
	}
	olderUCP = edition{
		"spec/ucp/2026-04-08", "dev.ucp.", "https://ucp.dev/2026-04-08/schemas/discovery/profile.json#/$defs/", "_profile",
		"https://ucp.dev/2026-04-08/schemas/shopping/types/error_response.json",
	}
	// The schemas at hand for UCP 2026-08-25 are those of its draft of three days before.
	newerUCP = edition{
		"spec/ucp/draft-2026-08-22", "dev.ucp.", "https://ucp.dev/draft/schemas/profile.json#/$defs/", "_schema",
		"https://ucp.dev/draft/schemas/common/types/error_response.json",
	}
)

// editionOf goes by the document's own version and names.
func editionOf(doc document) edition {
	speaksUCP := len(doc.UCP.Capabilities) == 0 && doc.UCP.Version == "2026-08-25"
	for name := range doc.UCP.Capabilities {
		speaksUCP = speaksUCP || strings.HasPrefix(name, olderUCP.namespace)
	}
	switch {
	case !speaksUCP:
		return bcp
	case doc.UCP.Version == "2026-04-08":
		return olderUCP
	}
	return newerUCP
}

// file finds the schema of a capability by its whole name.
func (e edition) file(name string) (schemaFile, bool) {
	official, err := loadSchemas()
	if err != nil {
		return schemaFile{}, false // validate reports it
	}
	// The release renamed this extension, and its draft has only the older name.
	if e == newerUCP && name == "dev.ucp.common.payment.ap2_mandate" {
		name = "dev.ucp.shopping.ap2_mandate"
	}
	file, found := official.byName[e.folder+" "+name]
	return file, found
}
