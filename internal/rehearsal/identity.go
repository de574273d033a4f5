package rehearsal

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"os"

	"github.com/caddybcp/caddy-bcp/internal/agent"
	"github.com/caddybcp/caddy-bcp/internal/newfile"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/weburl"
)

// Identity is the files of an agent whose profile is published elsewhere.
type Identity struct {
	Key     string `json:"key"`
	KeyID   string `json:"key_id"`
	Profile string `json:"profile"`
}

// WriteProfile writes the profile of a key, and makes the key if there is none.
// It replaces neither file.
func WriteProfile(keyFile, profileFile string) (Identity, error) {
	if keyFile == "" {
		return Identity{}, errors.New("--write-profile needs --key, the file in which the agent's key is kept")
	}
	// A new key beside an old profile would be refused by every gateway.
	if _, err := os.Lstat(profileFile); err == nil {
		return Identity{}, fmt.Errorf("%s exists, and nothing was written; name another file", profileFile)
	}
	key, err := agent.KeepKey(keyFile)
	if err != nil {
		return Identity{}, err
	}
	profile, err := json.Marshal(agent.Profile(protocol.CurrentVersion, "", key.PublicJWK), json.Deterministic(true), jsontext.WithIndent("  "))
	if err == nil {
		err = newfile.Write(profileFile, append(profile, '\n'), 0o644)
	}
	return Identity{Key: keyFile, KeyID: key.ID, Profile: profileFile}, err
}

func (w Wish) agentOptions() (options agent.Options, err error) {
	if w.ProfileURL != "" {
		if options.ProfileURL, err = weburl.Parse(w.ProfileURL); err != nil {
			return options, fmt.Errorf("--profile-url: %w", err)
		}
		if _, err := os.Stat(w.KeyFile); err != nil && !agent.Serves(options.ProfileURL) {
			return options, fmt.Errorf("--key: a published profile cannot list a new key; --write-profile makes both: %w", err)
		}
	}
	if w.KeyFile != "" {
		options.Key, err = agent.KeepKey(w.KeyFile)
	}
	return options, err
}

const howToPublish = `A gateway fetches the agent's profile, and only one with ` + "`development`" + `, on this machine, fetches it from loopback. For any other:
  1. caddy bcp buy --key agent.key --write-profile agent.json
  2. Publish agent.json at a public HTTPS address.
  3. caddy bcp buy %s --key agent.key --profile-url THAT_ADDRESS`

// explain adds the cure to a refusal of who the agent is.
func (p *purchase) explain(err error) string {
	refusal, refused := errors.AsType[*agent.Refusal](err)
	if !refused {
		return err.Error()
	}
	var cure string
	switch refusal.Code {
	case protocol.InvalidProfileURL, protocol.ProfileUnreachable, protocol.ProfileMalformed:
		if cure = fmt.Sprintf(howToPublish, p.Gateway); p.agent.Webhooks == nil {
			cure = p.agent.ProfileURL + " must serve the file from --write-profile: over HTTPS, at a public address, with no redirect. After a failure, the gateway waits up to five minutes before it fetches again."
		}
	case protocol.KeyNotFound:
		cure = "The gateway's copy of " + p.agent.ProfileURL + " does not list the key of --key. Use the key that the profile was written for; a changed profile counts after a minute."
	case protocol.ProfileNotTrusted:
		cure = "This gateway serves only the platforms that its Caddyfile lists, in the `platforms` of `pix sandbox` or in `allowed_platforms`. Give a listed URL as --profile-url, with --key agent.key."
	case protocol.SignatureInvalid:
		cure = "Check this machine's clock, and that no proxy before the gateway changes paths or signed headers."
	default:
		return err.Error()
	}
	return err.Error() + "\n" + cure
}
