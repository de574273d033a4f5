package store

import (
	"context"
	"database/sql"
)

// Conversation is a platform's name for a series of messages about one checkout
// at a time.
type Conversation struct {
	Owner, ID string
}

// CheckoutOfConversation returns the id of the checkout that a conversation last wrote.
func (s *Shop) CheckoutOfConversation(ctx context.Context, conversation Conversation) (id string, err error) {
	err = s.db.readers.QueryRowContext(ctx, `SELECT checkout_id FROM conversations WHERE shop_id = $1 AND owner = $2 AND id = $3`,
		s.id, indexed(conversation.Owner), conversation.ID).Scan(&id)
	return id, orNotFound(err)
}

func (s *Shop) writeConversation(ctx context.Context, tx *sql.Tx, conversation Conversation, checkoutID string) error {
	_, err := tx.ExecContext(ctx, `
		INSERT INTO conversations (shop_id, owner, id, checkout_id) VALUES ($1, $2, $3, $4)
		ON CONFLICT (shop_id, owner, id) DO UPDATE SET checkout_id = excluded.checkout_id`,
		s.id, indexed(conversation.Owner), conversation.ID, checkoutID)
	return err
}
