package console

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/commerce"
)

func TestEveryKindOfCaseIsExplained(t *testing.T) {
	declared := regexp.MustCompile(`\b[kK]ind[A-Z]\w* += "([a-z]+_[a-z_]+)"|\bKind: +"([a-z]+_[a-z_]+)"`)
	files, _ := filepath.Glob("../*/*.go")
	found := 0
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		if strings.HasSuffix(file, "_test.go") {
			continue
		}
		for _, match := range declared.FindAllStringSubmatch(string(source), -1) {
			if found++; rankOf(match[1]+match[2]) < 0 {
				t.Errorf("%s has the kind %s, which explanations.go lacks", file, match[1]+match[2])
			}
		}
	}
	if found < len(explanations) {
		t.Errorf("found %d kinds for %d explanations", found, len(explanations))
	}
}

func TestAnAxisEndsAtARoundAmountThatFitsTheTallestBar(t *testing.T) {
	for most, want := range map[commerce.Money]string{
		0: "R$ 1", 1: "R$ 1", 1999: "R$ 20", 2000: "R$ 20", 2501: "R$ 30", 120000: "R$ 1,5 mil", 99999999: "R$ 1 mi", 110000000: "R$ 1,5 mi",
	} {
		if step, steps := axisFor(most); roundAmount(step*steps) != want || steps > 5 {
			t.Errorf("%s gets %d steps of %s; want an end at %s", most, steps, step, want)
		}
	}
}

func TestAShareIsNoneOrAllOnlyIfItIs(t *testing.T) {
	for of, want := range map[[2]int]string{{0, 0}: "–", {0, 5}: "0%", {1, 999}: "<1%", {2, 3}: "67%", {998, 999}: ">99%", {5, 5}: "100%"} {
		if got := share(of[0], of[1]); got != want {
			t.Errorf("%v is %s; want %s", of, got, want)
		}
	}
}
