package bookshop_test

import (
	"encoding/json/v2"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"testing"

	"github.com/caddybcp/caddy-bcp/commerce"
)

const token = "a-token-of-the-bookshop"

var prices = map[string]commerce.Money{"dom-casmurro": 19_90, "iracema": 9_99}

type fakeOrder struct {
	ID        string `json:"id"`
	Reference string `json:"reference"`
	Status    string `json:"status"`
	Total     string `json:"total"`
}

// fakeShop is the bookshop's API. Like a real one, it makes two orders if it is asked twice.
type fakeShop struct {
	url    string
	mu     sync.Mutex
	orders []fakeOrder
}

func startShop(t *testing.T) *fakeShop {
	f, mux := &fakeShop{}, http.NewServeMux()
	for pattern, answer := range map[string]func(*http.Request) (status int, body any){
		"GET /books": f.books, "GET /orders": f.find, "POST /orders": f.place, "POST /status": f.setStatus,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			f.mu.Lock()
			defer f.mu.Unlock()
			status, body := http.StatusUnauthorized, any(nil)
			if r.Header.Get("Authorization") == "Bearer "+token {
				status, body = answer(r)
			}
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(status)
			_ = json.MarshalWrite(w, body) // The suite hangs up on purpose.
		})
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	f.url = server.URL
	return f
}

func (f *fakeShop) countOrders() (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return len(f.orders), nil
}

func (*fakeShop) books(r *http.Request) (int, any) {
	books := map[string]any{}
	for _, id := range r.URL.Query()["id"] {
		if price, sold := prices[id]; sold {
			books[id] = map[string]string{"title": "E-book " + id, "price": price.Decimal()}
		}
	}
	return http.StatusOK, books
}

func (f *fakeShop) find(r *http.Request) (int, any) {
	var found []fakeOrder
	for _, order := range f.orders {
		if order.Reference == r.URL.Query().Get("reference") {
			found = append(found, order)
		}
	}
	return http.StatusOK, found
}

func (f *fakeShop) place(r *http.Request) (int, any) {
	var asked struct {
		Reference string         `json:"reference"`
		Copies    map[string]int `json:"copies"`
	}
	if json.UnmarshalRead(r.Body, &asked) != nil {
		return http.StatusBadRequest, nil
	}
	var total commerce.Money
	for id, copies := range asked.Copies {
		price, sold := prices[id]
		if !sold {
			return http.StatusConflict, nil
		}
		total += price * commerce.Money(copies)
	}
	order := fakeOrder{ID: strconv.Itoa(len(f.orders)), Reference: asked.Reference, Status: "aberto", Total: total.Decimal()}
	f.orders = append(f.orders, order)
	return http.StatusOK, order
}

func (f *fakeShop) setStatus(r *http.Request) (int, any) {
	var asked struct {
		Order  int    `json:"order,string"`
		Status string `json:"status"`
	}
	if json.UnmarshalRead(r.Body, &asked) != nil || asked.Order < 0 || asked.Order >= len(f.orders) {
		return http.StatusBadRequest, nil
	}
	order := &f.orders[asked.Order]
	if order.Status != "aberto" && order.Status != asked.Status {
		return http.StatusConflict, nil
	}
	order.Status = asked.Status
	return http.StatusOK, order
}
