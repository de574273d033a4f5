package store

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestAttemptsOfOneInstantArePagedOnce(t *testing.T) {
	r := newRig(t)
	for i, offset := range []time.Duration{-1, 0, 0, 0, 1, 2} {
		r.create(fmt.Sprint("c", i), &Attempt{Reference: fmt.Sprint(i), Phase: Void, StartedAt: epoch.Add(offset * time.Millisecond)})
	}
	var listed string
	for after := (AttemptKey{StartedAt: epoch}); ; {
		page, err := r.AttemptsAfter(t.Context(), after, epoch.Add(2*time.Millisecond), 2)
		if check(t, err); len(page) == 0 {
			break
		}
		for _, after = range page {
			listed += after.Reference
		}
	}
	if listed != "1234" {
		t.Errorf("listed %s", listed)
	}
}

func TestAnAttemptIsFoundByItsWholeName(t *testing.T) {
	r := newRig(t)
	r.create("c1",
		&Attempt{Reference: "a", Number: 1, Phase: Void, ShopOrderID: "7", ShopOrderLabel: `Nº "8"\%`},
		&Attempt{Reference: "b", Number: 2, Phase: Settled, ShopOrderID: "8", ShopOrderLabel: "9"})
	r.create("c2", &Attempt{Reference: "c", Phase: Settled, ShopOrderID: "9", ShopOrderLabel: "Web-19"})
	r.create("c3", &Attempt{Reference: "d", Phase: Void})
	r.create("c4", &Attempt{Reference: "e", Phase: Settled, ShopOrderID: "10", ShopOrderLabel: "#9"})
	for name, want := range map[string]string{
		"a": "a", "7": "a", `Nº "8"\%`: "a", "8": "b", "c1": "b", "9": "b c", "Web-19": "c", "web-19": "", "Web_19": "", "%": "", "": "",
		"#8": "b", "#9": "e", "#": "",
	} {
		found, err := r.AttemptsNamed(t.Context(), name)
		check(t, err)
		var got []string
		for _, named := range found {
			got = append(got, named.Attempt.Reference)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q finds %v; want %s", name, got, want)
		}
	}
	if found, err := r.db.Shop("outra").AttemptsNamed(t.Context(), "9"); found != nil || err != nil {
		t.Errorf("another shop finds %v, %v", found, err)
	}
}
