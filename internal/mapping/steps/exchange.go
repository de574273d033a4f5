package steps

import (
	"context"

	"github.com/caddybcp/caddy-bcp/internal/mapping/expression"
)

// exchangeLoggedIn repeats the exchange once if the shop turned it down for an
// expired login, which says that it was not carried out.
func (r *run) exchangeLoggedIn(ctx context.Context, step *step, variables expression.Variables) (reply, verdict, error) {
	var rejected *session
	for {
		session, err := step.auth.session(ctx, rejected)
		if err != nil {
			return reply{}, verdict{}, err
		}
		reply, verdict, err := r.exchange(ctx, step, session, variables)
		if verdict.outcome != loginExpired || session == nil || rejected != nil {
			return reply, verdict, err
		}
		rejected = session
	}
}

// exchange returns an error only if it sent nothing.
func (r *run) exchange(ctx context.Context, step *step, session *session, variables expression.Variables) (reply, verdict, error) {
	if err := r.spent.check(); err != nil {
		return reply{}, verdict{}, err
	}
	cookies := r.memory.cookies
	if step.elsewhere {
		// The checkout's cookies are the shop's: another host neither gets nor sets them.
		cookies = jar{}
	}
	request, err := step.request.build(ctx, session.addTo(variables), session.cookiesOver(cookies))
	if err == nil {
		err = step.auth.present(request, session.addTo(variables), step.tokenAsBearer)
	}
	if err == nil {
		err = r.saveAround(ctx, step)
	}
	if err != nil {
		return reply{}, verdict{}, err
	}
	send := r.api.client.Do
	if step.effect {
		send = r.api.client.DoOnce
	}
	raw, err := send(request)
	r.spent.add(raw)
	if err != nil {
		return reply{}, step.judgeSilence(err), nil
	}
	reply := readReply(raw, step.request.format, step.request.charset)
	reply.from = request.URL
	for _, cookie := range reply.cookies {
		if now := r.api.host.Now(); !session.takeCookie(cookie, now) {
			cookies.set(cookie, now)
		}
	}
	reply.show(variables)
	return reply, step.judge(reply, reply.variables), nil
}
