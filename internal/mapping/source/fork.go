package source

// Finish prepares a file that will not be extended any more for being read many times.
func (f *File) Finish() {
	trial := f.Fork()
	trial.Root.visit()
	f.Root.keysChecked = trial.err == nil
}

func (n Node) visit() {
	var children []Node
	if n.IsMap() {
		children = n.Entries()
	} else if n.IsList() {
		children = n.List()
	}
	for _, child := range children {
		child.visit()
	}
}

// Fork returns a finished file for another reader, whose mistakes are its own.
func (f *File) Fork() *File {
	fork := *f
	fork.Root.file = &fork
	return &fork
}
