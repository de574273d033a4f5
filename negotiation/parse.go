package negotiation

// ParseProfile reads a profile as one that has been fetched is read.
func ParseProfile(body []byte) (*Profile, error) { return parseProfile(body) }
