package steps

import "context"

type (
	onTokenKey struct{}
	inLoginKey struct{}
)

// WatchLogins has onToken told of each token that a login gives, so that a tool
// that shows requests can mask it.
func WatchLogins(ctx context.Context, onToken func(token string)) context.Context {
	return context.WithValue(ctx, onTokenKey{}, onToken)
}

// InLogin reports whether a request's context is that of a login or a grant.
func InLogin(ctx context.Context) bool { return ctx.Value(inLoginKey{}) != nil }

func (open opener) watched(ctx context.Context) (*session, error) {
	opened, err := open(context.WithValue(ctx, inLoginKey{}, true))
	if onToken, ok := ctx.Value(onTokenKey{}).(func(string)); ok && err == nil {
		onToken(opened.token)
	}
	return opened, err
}
