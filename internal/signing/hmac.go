package signing

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"time"
)

// TimedHMAC is the header "t=SECONDS,v1=HEX" that signs a webhook's body with a shared secret.
// Receivers refuse an old one, so each try is signed afresh.
func TimedHMAC(secret string, now time.Time, body []byte) string {
	mac := hmac.New(sha256.New, []byte(secret))
	fmt.Fprintf(mac, "%d.%s", now.Unix(), body)
	return fmt.Sprintf("t=%d,v1=%x", now.Unix(), mac.Sum(nil))
}
