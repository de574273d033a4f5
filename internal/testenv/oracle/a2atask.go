package oracle

import (
	"encoding/json/v2"
	"errors"
	"slices"
)

// A2ATask judges a task by a version of A2A. The schema of 1.0 requires no member, so
// those rules are here.
func A2ATask(version string, body []byte) error {
	type artifact struct {
		ID    string `json:"artifactId"`
		Parts []any  `json:"parts"`
	}
	var task struct {
		ID        string `json:"id"`
		ContextID string `json:"contextId"`
		Status    struct {
			State string `json:"state"`
		} `json:"status"`
		Artifacts []artifact `json:"artifacts"`
	}
	if err := json.Unmarshal(body, &task); err != nil {
		return err
	}
	if task.ID == "" || task.ContextID == "" || task.Status.State == "" ||
		slices.ContainsFunc(task.Artifacts, func(a artifact) bool { return a.ID == "" || len(a.Parts) == 0 }) {
		return errors.New("a task needs id, contextId and a state, and each artifact an artifactId and parts")
	}
	return validateA2A(version, "Task", body)
}
