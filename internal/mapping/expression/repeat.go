package expression

import (
	"cmp"

	"github.com/expr-lang/expr/checker/nature"
	"github.com/expr-lang/expr/types"

	"github.com/caddybcp/caddy-bcp/internal/mapping/source"
	"github.com/caddybcp/caddy-bcp/internal/mapping/value"
)

// RepeatKeys are the keys by which an entry of any list, be it of steps, of a
// request or of a result, says how often it counts.
var RepeatKeys = []string{"for_each", "as", "when"}

const (
	// MaxEntries bounds a list to go through, since no deadline stops a loop. A
	// for_each shares it with those inside it, which multiply.
	MaxEntries = 10_000
	// roundsVariable carries the count inwards. No expression can name it.
	roundsVariable = "$rounds"
)

// Repeat is an entry's for_each, as and when.
type Repeat struct {
	list, when *Scalar
	// Name is the variable that holds the element. It is empty without for_each.
	Name string
	// Element is the type of that variable.
	Element types.Type
}

// Repeat compiles an entry's RepeatKeys, and returns the scope of its other keys.
func (s Scope) Repeat(entry source.Node) (Repeat, Scope) {
	repeat := Repeat{list: s.List(entry.Get("for_each"))}
	as := entry.Get("as")
	if list := repeat.list.only(); list != nil {
		repeat.Name = cmp.Or(as.CheckName(as.Text()), "each")
		if s.isTaken(repeat.Name) {
			entry.Fail("the name %s is taken here; give this for_each another with as: NAME", repeat.Name)
		}
		repeat.Element = inferred{list.result.Elem(new(nature.Cache))}
		s = s.derive(repeat.Name, repeat.Element, repeat.list)
	} else if as.Present() {
		as.Fail(`as names the element of a for_each, and there is none; a member of that name is written $("as")`)
	}
	repeat.when = s.Condition(entry.Get("when"))
	return repeat, s
}

// Do calls do once for each time that the entry counts, in order. It must neither keep nor
// change the variables that it is given, which serve every round.
func (r Repeat) Do(variables Variables, do func(Variables) error) error {
	if r.list == nil {
		return r.doIfWanted(variables, do)
	}
	list, err := As(r.list, variables, value.List)
	if err != nil || len(list) == 0 {
		return err
	}
	rounds, nested := variables[roundsVariable].(*int)
	if !nested {
		rounds = new(int)
	}
	variables = variables.With(roundsVariable, rounds)
	if *rounds += len(list); *rounds > MaxEntries {
		return r.list.Errorf("for_each, with those inside it, has more than %d entries", MaxEntries)
	}
	for _, element := range list {
		variables[r.Name] = element
		if err := r.doIfWanted(variables, do); err != nil {
			return err
		}
	}
	return nil
}

func (r Repeat) doIfWanted(variables Variables, do func(Variables) error) error {
	if r.when != nil {
		if wanted, err := As(r.when, variables, value.Bool); err != nil || !wanted {
			return err
		}
	}
	return do(variables)
}
