package pages

import (
	"errors"
	"math"
	"net/http"
	"strconv"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/internal/checkout"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

// What a form's buttons ask for. Any other value only saves its answers.
const (
	actionPix   = "pix"
	actionTrim  = "ajustar"
	actionWaive = "sem_beneficio"
	actionCheck = "conferir"
	actionShop  = "loja"
	// The host of an embedded page answers for these.
	actionCard       = "cartao"
	actionAddress    = "endereco"
	actionInstrument = "instrumento"
)

func (c *call) submit(visit checkout.Visit, body []byte) {
	typed, readable := parseAnswers(body)
	switch {
	case !c.isOwnForm():
		c.showNotice(foreignForm)
		return
	case !readable:
		c.showNotice(unreadableForm)
		return
	}
	if wait := c.Admit(c.link, visit.Agent.Approved, visit.At); wait > 0 {
		c.w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(wait.Seconds()))))
		c.showCheckout(http.StatusTooManyRequests, visit, typed, "Foram muitas tentativas seguidas. Aguarde alguns segundos e tente de novo.")
		return
	}
	opened, after, err := c.carryOut(visit, typed)
	switch {
	case err != nil:
		c.showRefusal(err, typed)
	case opened.URL != "":
		c.leaveFor(opened)
	default:
		c.showOutcome(after, typed)
	}
}

// isOwnForm is the second defence against a forged form, after its stamp.
func (c *call) isOwnForm() bool {
	protection := http.NewCrossOriginProtection()
	request := c.r.Clone(c.r.Context())
	// A page that sends no referrer has its own forms say so.
	if request.Header.Get("Origin") == "null" {
		request.Header.Del("Origin")
	}
	return protection.AddTrustedOrigin(c.Engine.Config.URL) == nil && protection.Check(request) == nil
}

func (c *call) carryOut(visit checkout.Visit, typed answers) (opened adapters.HandOver, after checkout.Visit, err error) {
	// The change is made from this visit's terms, so the buyer must have seen these.
	if typed.Get(stampInput) != visit.Stamp {
		return opened, after, checkout.ErrStale
	}
	ctx, action := c.r.Context(), typed.Get(actionInput)
	wish := checkout.Wish{Stamp: visit.Stamp, Change: typed.change(visit.Terms), Approve: typed.approved(), Witness: c.witness}
	switch action {
	case actionShop:
		return c.Engine.HandOver(ctx, c.link, visit.Stamp)
	case actionCheck:
		after, err = c.Engine.CheckPayment(ctx, c.link, visit.Stamp)
		return opened, after, err
	case actionTrim:
		if lines := trimmed(visit); lines != nil {
			wish.Change.Lines, wish.Change.KeepExtras = &lines, true
		}
	case actionWaive:
		wish.Change.Extras.Claims = verifiedClaims(visit)
	case actionCard, actionAddress, actionInstrument:
		if err := c.readDelegated(&wish.Change, action, []byte(typed.Get(delegatedInput)), visit); err != nil {
			return opened, after, err
		}
	}
	wish.Pay = (action == actionPix || action == actionCard) && !typed.badNumber()
	after, err = c.Engine.Grant(ctx, c.link, wish)
	return opened, after, err
}

// showOutcome redirects, so that a reload posts nothing, unless there is something to
// say that only this reply can.
func (c *call) showOutcome(visit checkout.Visit, typed answers) {
	page, err := c.checkoutPage(visit, typed)
	switch {
	case err != nil:
		c.showFailure(err)
	case page.Form.hasErrors():
		c.showCheckout(http.StatusUnprocessableEntity, visit, typed)
	case visit.Stage == checkout.Deciding && len(page.Notices) > 0:
		c.showCheckout(http.StatusOK, visit, answers{})
	case visit.Stage == checkout.Paying && typed.Get(actionInput) == actionCheck:
		c.showCheckout(http.StatusOK, visit, typed, "O pagamento ainda não chegou. Se você já pagou, ele aparece aqui em instantes.")
	default:
		http.Redirect(c.w, c.r, c.address(), http.StatusSeeOther)
	}
}

// showRefusal shows the checkout as it now is, with what was typed.
func (c *call) showRefusal(cause error, typed answers) {
	visit, err := c.Engine.Visit(c.r.Context(), c.link)
	if err != nil {
		c.showFailure(err)
		return
	}
	// Whatever the buyer approved, it may not be this.
	typed.Del(approvalInput)
	_, malformed := errors.AsType[*protocol.Error](cause)
	switch {
	case malformed:
		c.showCheckout(http.StatusUnprocessableEntity, visit, typed, "O aplicativo enviou dados que a loja não aceita. Nada foi cobrado.")
	case !errors.Is(cause, checkout.ErrStale):
		c.logFailure(cause)
		c.showCheckout(http.StatusServiceUnavailable, visit, typed, "A loja ou o banco não respondeu a tempo. Aguarde um instante e tente de novo.")
	case visit.Stage == checkout.Deciding:
		c.showCheckout(http.StatusConflict, visit, typed, "A compra mudou desde que esta página foi aberta. Confira e continue.")
	default:
		// A second click on the same button ends here.
		http.Redirect(c.w, c.r, c.address(), http.StatusSeeOther)
	}
}
