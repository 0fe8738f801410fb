package command

import (
	"context"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/pgerr"
)

func (x *execution) refreshView(context.Context, *catalog.Relation, *host.Snapshot) error {
	return pgerr.Unsupported("refreshing a materialized view from a procedure")
}

func (x *execution) checkIncremental(context.Context, *catalog.Relation) error { return nil }

func (x *execution) releaseIncremental(context.Context, *catalog.Relation) error { return nil }
