package steps

import (
	"cmp"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/mapping/expression"
	"github.com/caddybcp/caddy-bcp/internal/mapping/source"
	"github.com/caddybcp/caddy-bcp/internal/mapping/value"
)

// soapNamespaces need no declaration in a SOAP step or an XPath.
var soapNamespaces = map[string]string{
	"soap": "http://schemas.xmlsoap.org/soap/envelope/",
	"xsi":  "http://www.w3.org/2001/XMLSchema-instance",
	"xsd":  "http://www.w3.org/2001/XMLSchema",
}

// Namespaces reads the file's namespaces, and returns them with those of SOAP.
func Namespaces(root source.Node) map[string]string {
	all := maps.Clone(soapNamespaces)
	maps.Copy(all, compileNamespaces(root))
	return all
}

func compileNamespaces(root source.Node) map[string]string {
	namespaces := map[string]string{}
	for _, entry := range root.Get("namespaces").Entries() {
		uri := entry.Text()
		if !xmlName.MatchString(entry.Key) || strings.Contains(entry.Key, ":") || uri == "" || strings.Contains(uri, "$(") {
			entry.Fail("a namespace is a prefix and a URI, taken as written: {loja: urn:loja}")
		}
		if fixed := soapNamespaces[entry.Key]; fixed != "" && fixed != uri {
			entry.Fail("the prefix %s stands for %s", entry.Key, fixed)
		}
		namespaces[entry.Key] = uri
	}
	return namespaces
}

// soapBody is a SOAP 1.1 envelope.
type soapBody struct {
	xmlBody
	// action is the SOAPAction header, in its quotes.
	action string
}

func (api *API) compileSOAP(node source.Node, scope expression.Scope, charset charset, a *auth) soapBody {
	node.Only("action", "header", "body")
	compiler := compilerFor(api.soapNamespaces)
	envelope := element{name: "soap:Envelope"}
	header := compiler.children(node.Get("header"), scope)
	if a != nil {
		header = slices.Concat(a.soapHeader, header)
	}
	if len(header) > 0 {
		envelope.children = []element{{name: "soap:Header", children: header}}
	}
	envelope.children = append(envelope.children, element{name: "soap:Body", children: compiler.children(node.Need("body"), scope)})
	action := strings.Trim(scope.OnlySettings().Fixed(node.Get("action"), api.settings), `"`)
	return soapBody{xmlBody{envelope, api.soapNamespaces, charset}, `"` + escapeHeader(action) + `"`}
}

func (b soapBody) contentType() string { return "text/xml; charset=" + b.charset.String() }

func soapPath(text string) *value.Path {
	path, err := value.NewPath(text, soapNamespaces)
	if err != nil {
		panic(err)
	}
	return path
}

var (
	htmlRoot   = soapPath("/html | /HTML")
	soapFaults = soapPath("/soap:Envelope/soap:Body/soap:Fault")
	faultCode  = soapPath("faultcode")
)

// fault is a SOAP fault's code without its prefix, such as Client.Login.
type fault string

// readFault returns the empty fault for an envelope that has none.
func readFault(document any) (fault, error) {
	found, _ := soapFaults.All(document)
	faults, isEnvelope := found.([]any)
	if !isEnvelope {
		return "", errors.New("it is not a SOAP 1.1 envelope")
	}
	if len(faults) == 0 {
		return "", nil
	}
	found, _ = faultCode.Text(faults[0])
	code, _ := found.(string)
	return fault(cmp.Or(code[strings.LastIndex(code, ":")+1:], "?")), nil
}

// anyFault is the word by which a rule asks about every fault.
const anyFault = "any"

// is heeds that Client.Login is a kind of Client.
func (f fault) is(code string) bool {
	return f != "" && (code == anyFault || strings.HasPrefix(string(f)+".", code+"."))
}

var standardFault = regexp.MustCompile(`^(Client|Server|VersionMismatch|MustUnderstand)(\.[A-Za-z_]{1,40}){0,3}$`)

func (f fault) loggable() string {
	if standardFault.MatchString(string(f)) {
		return string(f)
	}
	return loggable(string(f))
}

// blamesRequest reports whether sending the same again cannot help.
func (f fault) blamesRequest() bool {
	return slices.ContainsFunc([]string{"Client", "VersionMismatch", "MustUnderstand"}, f.is)
}
