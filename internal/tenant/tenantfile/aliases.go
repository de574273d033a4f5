package tenantfile

import (
	"fmt"

	"go.yaml.in/yaml/v3"
)

const (
	// mostRepeated is in bytes. Aliases of aliases make gigabytes of a few lines.
	mostRepeated = 64 << 20
	// nodeSize is what a value counts for beside its text.
	nodeSize = 32
)

// checkAliases measures what a file's aliases stand for, without building it.
func checkAliases(documents []*yaml.Node) error {
	// An anchor comes before its aliases, so only one that holds itself is missing from sizes.
	sizes, repeated := map[*yaml.Node]int{}, 0
	var measure func(node *yaml.Node) (int, error)
	measure = func(node *yaml.Node) (int, error) {
		if repeated += sizes[node.Alias]; repeated > mostRepeated {
			return 0, fmt.Errorf("line %d: its aliases repeat more than %d MiB; split the file", node.Line, mostRepeated>>20)
		}
		size := nodeSize + len(node.Value) + sizes[node.Alias]
		for _, child := range node.Content {
			below, err := measure(child)
			if err != nil {
				return 0, err
			}
			size += below
		}
		if node.Anchor != "" {
			sizes[node] = size
		}
		return size, nil
	}
	_, err := measure(&yaml.Node{Content: documents})
	return err
}
