package tenantfile

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/tenant"
	"github.com/caddybcp/caddy-bcp/internal/textfile"
)

// Source is where a command finds what its arguments name. The file "-" is Stdin.
type Source struct {
	Format
	Stdin io.Reader
}

func (s *Source) content(name string) ([]byte, error) {
	if name != "-" {
		return os.ReadFile(name)
	}
	stdin := s.Stdin
	if s.Stdin = nil; stdin == nil {
		return nil, errors.New("- is given twice, and the standard input can be read only once")
	}
	return io.ReadAll(stdin)
}

func (s *Source) read(name string) ([]Description, error) {
	content, err := s.content(name)
	if err != nil {
		return nil, err
	}
	all, err := s.Read(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", shown(name), err)
	}
	return all, nil
}

func shown(name string) string {
	if name == "-" {
		return "the standard input"
	}
	return name
}

// All returns the tenants of some files.
func (s *Source) All(names []string) (all []jsontext.Value, _ error) {
	for _, name := range names {
		described, err := s.read(name)
		if err != nil {
			return nil, err
		}
		for _, one := range described {
			if id, _ := one.Members["id"].(string); tenant.TidyID(id) == "" {
				return nil, fmt.Errorf("%s: line %d: the tenant has no id", shown(name), one.Line)
			}
			encoded, err := json.Marshal(one.Members, json.Deterministic(true))
			if err != nil {
				return nil, fmt.Errorf("%s: line %d: %w", shown(name), one.Line, err)
			}
			all = append(all, encoded)
		}
	}
	return all, nil
}

// Flags describe one tenant, over what the file From has.
type Flags struct {
	ID, From string
	// Members are given as they are.
	Members map[string]any
	// Files are NAME=PATH or PATH, SecretFiles NAME=PATH, and SecretVariables NAME or NAME=VARIABLE.
	Files, SecretFiles, SecretVariables []string
	DropFiles, DropSecrets              []string
}

// One returns the tenant that flags describe.
func (s *Source) One(flags Flags) (jsontext.Value, error) {
	members := map[string]any{}
	if flags.From != "" {
		all, err := s.read(flags.From)
		if err != nil {
			return nil, err
		}
		if len(all) > 1 {
			return nil, fmt.Errorf("%s has %d tenants; for several, use apply", shown(flags.From), len(all))
		}
		members = all[0].Members
	}
	inFile, _ := members["id"].(string)
	id := tenant.TidyID(cmp.Or(flags.ID, inFile))
	if id == "" {
		return nil, errors.New("name the tenant's id, as an argument or in the file of --from")
	}
	if inFile != "" && tenant.TidyID(inFile) != id {
		return nil, fmt.Errorf("%s is about the tenant %q, not %q; an id never changes", shown(flags.From), inFile, id)
	}
	members["id"] = id
	maps.Copy(members, flags.Members)
	if err := errors.Join(s.addFiles(members, flags), s.addSecrets(members, flags)); err != nil {
		return nil, err
	}
	return json.Marshal(members, json.Deterministic(true))
}

func put(members map[string]any, group, name string, value any) {
	within, _ := members[group].(map[string]any)
	if within == nil {
		within = map[string]any{}
	}
	within[name], members[group] = value, within
}

func (s *Source) addFiles(members map[string]any, flags Flags) error {
	for _, name := range flags.DropFiles {
		put(members, "files", name, nil)
	}
	for _, given := range flags.Files {
		name, path, named := strings.Cut(given, "=")
		if !named {
			name, path = filepath.Base(given), given
		}
		content, err := s.content(path)
		if err != nil {
			return fmt.Errorf("--file: %w", err)
		}
		put(members, "files", name, content)
	}
	return nil
}

// addSecrets never quotes what follows a name, which may be the secret itself by mistake.
func (s *Source) addSecrets(members map[string]any, flags Flags) error {
	for _, name := range flags.DropSecrets {
		put(members, "secrets", name, nil)
	}
	for _, given := range flags.SecretVariables {
		name, variable, _ := strings.Cut(given, "=")
		value := strings.TrimRight(os.Getenv(cmp.Or(variable, name)), "\r\n")
		if value == "" {
			return fmt.Errorf("--secret-env %s: the variable is not exported, or is empty; the flag takes a variable's name, and never the secret", name)
		}
		put(members, "secrets", name, value)
	}
	for _, given := range flags.SecretFiles {
		name, path, named := strings.Cut(given, "=")
		if !named {
			return errors.New("--secret-file takes NAME=PATH")
		}
		content, err := s.content(path)
		if unread, ok := errors.AsType[*os.PathError](err); ok {
			err = unread.Err
		}
		var value string
		if err == nil {
			value, err = textfile.Secret(content)
		}
		if err == nil && value == "" {
			err = errors.New("the file is empty")
		}
		if err != nil {
			return fmt.Errorf("--secret-file %s: %w", name, err)
		}
		put(members, "secrets", name, value)
	}
	return nil
}
