package adapters

import "context"

// Note is for the merchant's eyes alone.
type Note struct {
	// ID is 32 hexadecimal digits.
	ID string
	// Text is one line of plain Portuguese. It ends with a mark that holds the ID.
	Text string
}

// NoteAdder tells the merchant, where they look anyway, that an order needs them.
type NoteAdder interface {
	// AddNote puts a private note on the purchase's order, whatever its status. The buyer
	// is neither shown nor mailed it, and it is not among the order's Notes. The call is
	// repeated after a failure, and adds each note once. A refusal gives the note up.
	AddNote(ctx context.Context, purchase Purchase, note Note) error
}
