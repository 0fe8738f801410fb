package engine

import (
	"time"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/pgerr"
)

// RefreshFailure returns why a view's last refresh in the background failed, and when.
func (e *Engine) RefreshFailure(view catalog.OID) (err *pgerr.Error, at time.Time) {
	return nil, time.Time{}
}
