package workbench_test

import (
	"encoding/json/v2"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/cli"

	"github.com/caddybcp/caddy-bcp/internal/mapping/workbench"
)

func TestInitAndTestReportInJSON(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	mappingFile, examplesFile := filepath.Join(folder, "loja.yaml"), filepath.Join(folder, "loja.test.yaml")
	var out strings.Builder
	succeed(t, workbench.Init(&out, mappingFile, workbench.Start{JSON: true}))
	var started struct {
		Files []string `json:"files"`
	}
	succeed(t, json.Unmarshal([]byte(out.String()), &started))
	if len(started.Files) != 4 || !slices.Contains(started.Files, examplesFile) {
		t.Errorf("it says that it wrote %q", started.Files)
	}

	write(t, folder, "loja.yaml", read(t, demoFile))
	write(t, folder, "loja.test.yaml", strings.Replace(read(t, strings.TrimSuffix(demoFile, ".yaml")+".test.yaml"), "total: 86.82", "total: 86.83", 1))
	out.Reset()
	if err := workbench.TestAsJSON(t.Context(), &out, mappingFile); !errors.Is(err, cli.ErrFailed) {
		t.Fatal(err)
	}
	var tested struct {
		Passed, Failed int
		Examples       []struct {
			Name        string
			Differences []struct {
				File, Want, Got string
				Line            int
			}
		}
	}
	succeed(t, json.Unmarshal([]byte(out.String()), &tested, json.MatchCaseInsensitiveNames(true)))
	if tested.Failed == 0 || tested.Passed == 0 || tested.Passed+tested.Failed != len(tested.Examples) || len(tested.Examples[0].Differences) != 1 {
		t.Fatal(out.String())
	}
	if d := tested.Examples[0].Differences[0]; d.File != examplesFile || d.Line == 0 || d.Want != "86.83" || d.Got != "86.82" {
		t.Errorf("the difference is %+v", d)
	}
}

func TestATrialReportsInJSON(t *testing.T) {
	t.Parallel()
	out := startDemo(t).try(nil, "quote cafe-500g=2", workbench.Trial{JSON: true})
	type message struct {
		Line, Body string
		Headers    []string
	}
	var report struct {
		Events []struct {
			Request, Reply message
			Operation      string
			Result         struct{ Total int }
		}
	}
	succeed(t, json.Unmarshal([]byte(out), &report, json.MatchCaseInsensitiveNames(true)))
	first, last := report.Events[0], report.Events[len(report.Events)-1]
	masked := slices.ContainsFunc(first.Request.Headers, func(header string) bool { return strings.HasPrefix(header, "X-Token: «") })
	if !masked || !strings.HasPrefix(report.Events[1].Reply.Line, "200 OK") || last.Operation != "quote" || last.Result.Total != 7980 {
		t.Error(out)
	}
}
