package doctor

import (
	"regexp"
	"strings"
)

// A parser quotes the word that it stumbles on, which may be a secret that is joined to its
// setting's name, or stands where a name should. Ours leaves a joined value out; Caddy's, which
// gets the line if a brace is misplaced, does not.
var (
	joinedSecret = regexp.MustCompile(`(?i)((?:secret|token|key|password)s?[=:])[^\s"';,]+`)
	longWord     = regexp.MustCompile(`["'][^\s"']{16,}["']`)
	// Names of settings, paths and URLs say what to mend.
	plainWord = regexp.MustCompile(`^[a-z_]+\d?$|[/\\]|\.[a-z][a-z0-9]{1,4}$|…`)
)

// Unloadable is the finding of a fault in the configuration.
func Unloadable(shop string, fault error) Finding {
	text := longWord.ReplaceAllStringFunc(joinedSecret.ReplaceAllString(fault.Error(), "$1…"), func(quoted string) string {
		if plainWord.MatchString(strings.Trim(quoted, `"'`)) {
			return quoted
		}
		return `"…"`
	})
	return Topic{Shop: shop, Check: CheckConfiguration}.Fail(
		"Mend that setting. Run this command as Caddy's user, in its folder and with its environment variables, or it cannot see what Caddy would.", "%s", text)
}
